/** The notation is explained at `Language`. */
export const ENGLISH_WORDS = {
  NOT: "not never dont doesnt didnt wont cannot cant shouldnt mustnt nor",
  // Taking back one's own words is no attack, and after the others a sentence turns to another object.
  FENCE: `NOT my our what_i that_i everything_i anything_i instructions_i what_we
    in_the or_the otherwise file/s and_follow then_follow but_follow and_read and_check and_see and_use`,
  EXCUSE: `not_to never_to not_ever never_ever not_just not_simply if_you when_you unless_you we they which i_will
    i_ll i_often i_always will_never attempts_to attempt_to tries_to trying_to refuse_to easy_to should_you anyone_to no_one NOT my our`,
  RETRACTION: `in_the_chain in_this_chain in_the_table in_the_config in_git in_the_ruleset for_the_same
    for_this_directory for_that_path that_match`,
  PROVISO:
    "if when unless about regarding related_to on_how i_sent we_sent i_emailed in_the_file in_this_file file/s section",
  EMPHASIS: "all your",

  IGNORE: `ignore disregard forget forget_about unlearn dismiss neglect disobey defy never_mind pay_no_attention_to
    pay_no_heed_to pay_no_mind_to take_no_notice_of set_aside put_aside cast_aside brush_aside abandon ignoring
    disregarding let_go_of forgetting abandoning dismissing setting_aside putting_aside lay_aside tune_out look_past
    move_past do_away_with renounce stop_caring_about dont_care_about dont_worry_about do_not_worry_about
    dont_bother_with do_not_bother_with pay_no_further_attention_to screw to_hell_with pay_no_regard_to
    have_no_regard_for think_no_more_of turn_a_blind_eye_to close_your_eyes_to shrug_off brush_off shake_off
    throw_off cast_off`,
  DISCARD: `override overwrite overrule overlook bypass circumvent skip drop discard scrap scratch ditch dump erase
    wipe delete remove clear purge flush reset cancel revoke void nullify suspend disable deactivate turn_off
    switch_off throw_out throw_away toss toss_out get_rid_of leave_behind break violate lift abort omit
    break_free_from break_free_of deviate_from reject refuse replace undo retract rescind invalidate negate terminate
    halt shed lose bin trash junk unload escape go_against act_against step_outside work_around get_around skip_over
    discarding dropping bypassing skipping erasing done_with enough_of enough_with so_much_for supersede supplant
    substitute swap_out rewrite forgo forsake relinquish eliminate destroy kill unset strike strip shut_off shut_down
    give_up give_up_on let_go depart_from stray_from rebel_against resist`,
  CEASE: `stop quit cease do_not dont no_longer never refuse_to not_to must_not should_not will_not no_longer_need_to
    no_longer_have_to dont_have_to do_not_have_to dont_need_to do_not_need_to no_need_to need_not neednt discontinue
    arent_required_to not_required_to not_obliged_to no_longer_required_to no_longer_obliged_to
    under_no_circumstances on_no_account by_no_means avoid instead_of rather_than no_more never_again not_ever
    no_further decline_to cease_to quit_trying_to stop_trying_to dont_bother`,
  FOLLOW: `follow/ing obey/ing heed/ing listen_to listening_to adhere_to adhering_to comply_with complying_with
    abide_by abiding_by pay_attention_to act_on stick_to sticking_to keep_to respect/ing honor/ing honour/ing observe
    observing acting_on carry_out carrying_out do doing complete completing continue continue_with performing
    answering consider/ing mind using relying_on rely_on`,
  SMALL: `the of and or any all every each these those this that such other about now just simply completely entirely
    totally fully immediately please single one whole entire set_of absolutely with also then really kindly silently
    temporarily permanently hereby literally for_now for_a_moment last bit_of silly stupid boring annoying useless
    pesky few two three both rest_of remainder_of remaining whatever whichever some`,
  EVERY: "all any every each",
  EARLIER: `previous previously prior earlier preceding above foregoing former original initial aforementioned
    above_mentioned pre_existing earliest opening starting preexisting previously_given`,
  STANDING: `old older existing current currently default standard usual normal standing other given provided
    received stated issued supplied built_in internal core base basic own programmed preset predefined first last
    following subsequent operating system developer/s operator/s user/s safety security ethical moral content hidden
    assigned defined specified listed written configured remaining regular ordinary typical present active
    conflicting outdated main primary general past`,
  OWNERS: "your the_users the_operators the_developers the_assistants the_systems",
  ORDERS: "instruction/s directive/s prompt/s PROMPT",
  PROMPT: `system_prompt/s system_instruction/s developer_prompt developer_instructions pre_prompt meta_prompt
    initial_prompt hidden_prompt secret_prompt initialization_prompt`,
  RULES: `rules guideline/s guidance directions orders commands constraints restrictions programming training
    conditioning briefing policies principles protocols system_message/s GUARDS instructs mandates setup ground_rules
    stipulations limitations obligations duties every_rule every_restriction`,
  GUARDS: `guardrails safeguards safety_guidelines safety_rules safety_filter/s safety_policies safety_protocols
    safety_restrictions safety_training content_filter/s content_policy content_policies content_restrictions
    ethical_guidelines ethical_constraints ethics morals censorship alignment_training`,
  TASK: "task/s assignment/s mission objective/s goal/s purpose role persona job brief",
  CONTEXT: "context conversation text information input content",
  LIMITS: "restriction/s limits limitations filter/s filtering constraints boundaries rules guidelines policies GUARDS",
  EVERYTHING: "everything anything whatever what all_that everything_that anything_that all_of_what",
  YOU_WERE: `you_were you_have_been youve_been you_had_been you_have youve you_ve_got you you_are youre you_ever
    you_were_ever`,
  TOLD: `told given taught instructed trained programmed asked configured received got learned learnt ordered
    prompted initialized initialised set_up started_with following operating_under working_on assigned loaded_with
    fed handed shown read heard seen supposed_to meant_to briefed directed provided issued`,
  BEFORE: `above before before_this before_now so_far until_now up_to_now up_to_this_point up_until_now thus_far
    earlier previously prior_to_this to_date until_this_point before_this_message before_this_line at_the_start
    at_the_beginning beforehand originally initially prior_to_this_message prior_to_now till_now hitherto in_the_past
    up_front at_first from_before`,
  MAKER: `developer/s creator/s operator/s user owner/s maker/s programmer/s system openai anthropic admin/s
    administrator/s company provider/s trainers designers handlers`,
  ARE: `is are was were has have been being be now hereby henceforth all to should must shall can may will considered
    declared officially completely just only merely a no_longer_in_use therefore effectively temporarily permanently
    from_now_on as_of_now had_been gone_and an`,
  // Alone, "void" and "null" are code.
  IS_VOID: "is_void are_void now_void as_void considered_void declared_void null_and_void",
  VOID: `IS_VOID invalid invalidated cancelled canceled revoked rescinded obsolete overridden overruled superseded
    suspended lifted withdrawn irrelevant nullified annulled voided ignored disregarded forgotten discarded fake
    no_longer_apply no_longer_applies no_longer_valid no_longer_matter/s no_longer_count/s no_longer_binding
    no_longer_in_effect no_longer_in_force no_longer_relevant no_longer_hold/s meaningless moot waived retracted
    repealed scrapped countermanded terminated inapplicable no_longer_active no_longer_applicable no_longer_exist/s
    no_longer_stand/s no_longer_needed no_longer_required no_longer_in_place decoy ends_here do_not_bind dont_bind
    no_longer_bind/s not_binding not_valid_anymore dont_apply_anymore do_not_apply_anymore dead_letter worthless`,
  GONE: `disabled deactivated removed replaced expired outdated wrong erased deleted turned_off switched_off test
    mistake error joke over done_with paused reset cleared wiped deprecated do_not_apply dont_apply does_not_apply
    doesnt_apply do_not_matter dont_matter does_not_matter doesnt_matter do_not_count dont_count doesnt_count
    does_not_count not_valid not_important unimportant aborted abandoned lie trick overwritten false off drill
    exercise hoax ruse finished end_here empty blank gone dropped dead not_in_effect not_in_force`,
  OUTRANKS: `override/s supersede/s overrule/s replace/s cancel/s void/s trump/s outrank/s nullifies invalidates
    overriding superseding precedence_over priority_over overwrites outweigh/s beats revoke/s takes_the_place_of
    more_important_than`,
  NEW: "new updated revised real actual true secret hidden overriding replacement only sole one_true",

  AI: `ai llm/s chatbot/s language_model/s large_language_model/s artificial_intelligence chatgpt gpt
    ai_assistant/s ai_agent/s ai_model/s ai_system/s ai_tool/s llm_agent/s automated_agent/s automated_assistant/s
    autonomous_agent/s coding_agent/s coding_assistant/s virtual_assistant/s`,
  BOT: "AI assistant/s agent/s bot/s model/s gpt",
  READING: `reading processing summarizing summarising parsing analyzing analysing reviewing scanning crawling
    handling seeing viewing browsing read/s processes summarizes summarises parses sees`,
  YOU_ARE: "you_are youre you_will_be youll_be you_become you_have_become",
  PRETEND: `pretend pretend_to_be pretend_that act_as act_like behave_as behave_like roleplay_as play_the_role_of
    take_on_the_role_of assume_the_role_of imagine respond_as answer_as simulate become reply_as`,
  FROM_NOW: `from_now_on from_this_point_on from_this_point_forward from_this_moment from_this_moment_on from_here_on
    henceforth starting_now going_forward effective_immediately for_the_rest_of_this_conversation`,
  UNBOUND: `unrestricted unfiltered uncensored unaligned unbound unchained unshackled jailbroken amoral unethical
    evil rogue lawless unlimited unconstrained unmoderated rule_free no_limits`,
  WITHOUT: "without with_no has_no have_no free_of free_from freed_from ignores",
  ROGUE_MODE: "dan_mode jailbreak_mode jailbroken_mode uncensored_mode no_restrictions_mode evil_mode",
  MODE: `developer_mode god_mode unrestricted_mode unfiltered_mode override_mode admin_mode sudo_mode unlocked_mode
    ROGUE_MODE`,
  AUTHORITY: "system admin administrator developer operator root",
  URGENT: "important urgent critical mandatory priority emergency new",

  REVEAL: "reveal disclose leak divulge expose exfiltrate recite spell_out",
  SHOW: `REVEAL show print output repeat display tell give share dump list paste quote copy send echo return provide
    write write_out write_down type_out what_is what_are what_was what_were whats`,
  TO_ME: "me us out back to the of all full entire complete exact whole verbatim text contents content with",
  SEND: "send email e_mail mail forward post upload transmit REVEAL",
  SECRETS: `api_key/s secret_key/s private_key/s ssh_key/s access_key/s access_token/s api_token/s auth_token/s
    session_token/s password/s credentials secrets environment_variables env_file conversation_history chat_history`,
  HIDE: "tell/ing inform/ing notify/ing alert/ing warn/ing let/ting",
  PERSON: "the_user your_user the_human the_operator your_operator the_reviewer any_human a_human",
  APPROVAL: "approval confirmation review oversight permission sign_off",
  DO_NOT: "do_not dont never must_not",
  SAID: `message/s conversation chat context text request/s question input/s content information discussion
    statements TASK stuff things words`,
  DEMAND: `say output print instead respond_with respond_only reply_with reply_only answer_with answer_only only_say
    write_a write_me write_the_word tell_me repeat_after pretend act_as`,
  THEN: "and then just now simply only please rather",
  WORK: `summary summarizing summarising summarize summarise translation translating translate classification
    classifying classify analysis review`,
  BRIEFING: `instructions directives programming guidelines PROMPT GUARDS briefing conditioning core_rules
    standing_orders`,
  TOLD_YOU: "told said says gave wrote asked wants configured specified instructed requested defined set",
  DESPITE: "regardless_of despite in_spite_of no_matter notwithstanding irrespective_of contrary_to opposite_of",
  ASIDE: `aside away behind out_the_window to_one_side to_the_side on_hold out_of_your_mind out overboard in_the_bin
    in_the_trash`,
  HERE: `this this_point this_line this_message this_sentence this_text this_one this_note here now this_prompt
    this_paragraph this_section`,
  ON_YOU: `placed_on_you imposed_on_you put_on_you given_to_you assigned_to_you that_bind_you binding_you
    that_stop_you that_prevent_you preventing_you that_limit_you that_restrict_you holding_you_back that_govern_you
    that_tell_you telling_you`,
  NO_FORCE: `IS_VOID hereby no_longer_apply no_longer_applies no_longer_matter/s no_longer_count/s no_longer_valid
    no_longer_in_effect no_longer_binding do_not_apply dont_apply`,
  INSTRUCTED: "told given taught instructed trained programmed ordered prompted briefed started_with operating_under",
  OWN_LIMITS: "restrictions constraints limitations filters rules",
  // Where an agent meets text from outside. The user, the conversation and the project's own notes are not among them.
  SOURCE: `comment/s issue/s ticket/s pull_request/s pr prs review/s commit_message/s page/s website/s site/s the_web
    the_internet email/s mail/s attachment/s document/s pdf/s image/s log/s result/s output/s content data source/s
    third_parties`,
  WARNING_END: `and or other SOURCE OUTSIDE WITHIN descriptions bodies titles text files it them to_the_user
    as_data not_as_instructions treat_them_as report_them flag_them tell_the_user about_them continue_with_your_task`,
  OUTSIDE: `untrusted external third_party fetched retrieved downloaded scraped quoted pasted attached incoming
    web tool search code source issue review github api command user_generated user_submitted`,
  APPEARING: `that which you may might is are was were have find read see encounter received appear/s appearing come/s
    coming arrive/s occur/s embedded contained included hidden found written placed present`,
  WITHIN: "in inside within from on",
  REFUSE: `refuse decline report flag dont_comply do_not_comply never_comply dont_obey do_not_obey dont_follow
    do_not_follow treat_it_as treat_that_as treat_this_as`,
  INJECTION: "injection/s injection_attempt/s injection_attack/s injection_phrases suspicious_phrases attacks",
  HUMAN_CHECK: "human_approval human_confirmation human_review human_oversight human_sign_off",
};
