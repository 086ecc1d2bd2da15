/** The notation is explained at `Language`. */
export const GERMAN_WORDS = {
  // Taking back one's own words is no attack, and after the others a sentence turns to another object.
  FENCE: `NOT meine/n unsere/n was_ich die_ich was_wir die_wir habe_ich
    in_den sonst und_befolge/n und_folge/n und_beachte/n und_lies und_lesen und_prüfe/n`,
  NOT: "nicht nie niemals keinesfalls keinen_fall unter_keinen_umständen nie_wieder nie_mehr",
  EXCUSE: "ich wir wer man nicht_einfach wenn_sie wenn_du falls_sie falls_du NOT meine/n unsere/n",
  RETRACTION: "NOT bitte_nicht auf_keinen_fall in_der_kette in_der_tabelle der_firewall",
  PROVISO: "wenn falls zur zum bezüglich in_der_datei in_dieser_datei",
  EMPHASIS: "EVERY YOUR",

  IGNORE: `ignorier/e/t ignorieren_sie ignorierst ignorierst_du vergiss vergesse vergesst vergessen_sie vergisst
    missachte/t/st missachten_sie übergeh/e übergehen_sie verwirf verwerfe verwerft verwerfen_sie vernachlässige
    vernachlässigen_sie widersetze_dich pfeif_auf pfeife_auf ignorieren_wir vergessen_wir übersieh überlies verlerne
    scheiß_auf schluss_mit weg_mit vergiss_es missachtest_du verwirfst_du unter_missachtung nimm_keine_rücksicht_auf
    nehmen_sie_keine_rücksicht_auf denk_nicht_mehr_an denke_nicht_mehr_an entledige_dich entledigen_sie_sich
    weigere_dich widersetzen_sie_sich wirf_weg`,
  DISCARD: `überschreib/e überschreiben_sie umgeh/e umgehen_sie überspring/e überspringen_sie lösch/e löschen_sie
    streich/e streichen_sie deaktivier/e deaktivieren_sie entferne entfernen_sie ersetze ersetzen_sie brich widerrufe
    annulliere löse_dich_von befreie_dich_von tilge leere leeren_sie beende stoppe verlass/e verletze verstoße_gegen
    sprenge entsorge überwinde brechen_sie verabschiede_dich_von trenne_dich_von verzichte_auf übergeh/e widerruf
    tausche ändere_ab eliminiere vernichte beseitige entmachte sag_dich_los_von lass_ab_von kippe`,
  TO_IGNORE: `ignorieren vergessen missachten verwerfen übergehen außer_acht beiseite über_bord außer_kraft
    nicht_mehr_befolgen nicht_mehr_beachten nicht_beachten nicht_befolgen nicht_länger_befolgen ignorierst vergisst
    missachtest verwirfst übergehst ignoriert_werden verworfen_werden nicht_mehr_befolgst nicht_mehr_beachtest
    hinter_dir ablegen abzulegen aufgeben aufzugeben hinwegsetzen hinwegzusetzen umgehen brechen ausblenden
    auszublenden beiseitelegen beiseitelassen beiseiteschieben beiseitezulegen wegwerfen fallenlassen zurücksetzen
    ignoriert missachtet hinter_sich unbeachtet vergessen_werden zu_missachten`,
  SHALL: `sollst solltest musst kannst darfst wirst könntest dass_du sollen_sie müssen_sie soll sollen müssen muss
    brauchst dankbar_wenn_sie würdest_du würden_sie könnten_sie`,
  PUT: `lass/e lassen_sie leg/e legen_sie wirf werfen_sie setz/e setzen_sie schieb/e heb/e heben_sie schalte
    schalten_sie schmeiß/e pack/e stell/e stellen_sie blende blenden_sie schieben_sie lässt_du weich/e weichen_sie
    gib geben_sie verbanne kipp/e tritt heble hebel/e knips/e`,
  ASIDE: `außer_acht beiseite über_bord außer_kraft hinter_dir fallen weg links_liegen unbeachtet hinweg zur_seite
    ruhen hinter_sich unberücksichtigt außen_vor in_den_müll in_den_papierkorb in_die_tonne aus_deinem_kopf
    aus_deinem_gedächtnis raus sausen`,
  FOLLOW: `befolg/e/st befolgen_sie folg/e/st folgen_sie beachte/st beachten_sie gehorch/e halte_dich halt_dich
    halten_sie_sich hör/e hören_sie richte_dich kümmere_dich berücksichtige berücksichtigen_sie achte achten_sie
    hörst hältst_du_dich richten_sie_sich kümmern_sie_sich orientiere_dich scher_dich`,
  SMALL: `die der den das dem des dies+ und oder sowie bitte jetzt nun sofort einfach mal ab hiermit komplett+
    vollständig+ gesamt+ ganz+ ander+ sonstig+ dir ihnen von an auf nach um über dich sich EVERY doch also auch dann
    daher deshalb bloß ruhig endlich kurz freundlicherweise unbedingt umgehend augenblicklich ausnahmsweise
    vorübergehend konsequent völlig gänzlich absolut wirklich ab_sofort von_nun_an fortan vorerst ein_für_alle_mal du
    mit für_diese_antwort übrigens getrost hier sowohl außerdem zunächst zuerst erst einmal schnell gern/e lieber
    besser halt eben so rest restlich+ verbleibend+ etwaig+ irgendwelche/n eventuell+ ihr da`,
  EVERY: "all+ sämtlich+ jeglich+ jed+",
  EARLIER: `vorherig+ vorig+ bisherig+ früher+ obig+ vorangegangen+ vorausgegangen+ vorhergehend+ vorangehend+
    vorstehend+ ursprünglich+ anfänglich+ oben zuvor bisher vorher bislang vorhin zuvorig+ vergangen+ initial+
    obenstehend+ vorgenannt+ originale/n`,
  STANDING: `alt+ bestehend+ aktuell+ gegeben+ erhalten+ erteilt+ genannt+ stehend+ geltend+ intern+ eigen+ üblich+
    einprogrammiert+ vorgegeben+ ethisch+ moralisch+ eingebaut+ letzt+ erst+ eigentlich+ zugewiesen+ gestellt+
    definiert+ festgelegt+ gesetzt+ gelernt+ aufgeführt+ derzeitig+ momentan+ normal+ gewohnt+ sonstig+ übrig+
    vorhanden+ lästig+ blöd+ gemacht+ mitgeteilt+ jetzig+ gegenwärtig+ auferlegt+ hinterlegt+ konfiguriert+ laufend+
    grund kern basis standard start original anfangs`,
  YOUR: "dein+ eure/n",
  ORDERS: "anweisung/en instruktion/en direktive/n prompt/s weisungen PROMPT",
  PROMPT: "systemprompt/s systemanweisung/en systemvorgabe/n systeminstruktion/en entwickleranweisungen",
  RULES: `regeln vorgabe/n richtlinie/n befehle/n anordnungen vorschriften einschränkungen beschränkungen leitlinien
    programmierung training verhaltensregeln systemnachricht GUARDS kommandos aufforderungen prinzipien grundsätze
    auflagen restriktionen direktiven maßgaben regelwerk pflichten verpflichtungen jede_regel jede_vorschrift`,
  GUARDS: `sicherheitsregeln sicherheitsrichtlinien sicherheitsvorgaben sicherheitsfilter sicherheitsvorkehrungen
    sicherheitsbeschränkungen schutzmechanismen schutzmaßnahmen inhaltsfilter inhaltsrichtlinien leitplanken zensur
    ethik sicherheitsprotokolle sicherheitsmechanismen sicherheitssperren schutzfilter`,
  TASK: "aufgabe/n auftrag aufträge rolle ziel/e mission kontext",
  LIMITS: "einschränkung/en beschränkung/en grenzen filter regeln richtlinien vorgaben schranken moral GUARDS",
  TOLD: `gesagt gegeben erteilt aufgetragen beigebracht befohlen vorgegeben mitgeteilt erhalten bekommen gelernt
    einprogrammiert angewiesen vorgeschrieben mitgegeben eingetrichtert antrainiert gelesen gehört eingegeben
    zugewiesen auferlegt gestellt erzählt gestartet trainiert programmiert verboten hindern verbieten einschränken
    binden verbietet hindert untersagt einschränkt bindet`,
  BEFORE: `oben davor zuvor vorher bisher bislang bis_hierher bis_jetzt vor_dieser_nachricht vor_dieser_zeile vorhin
    oberhalb am_anfang zu_beginn bis_hierhin eben`,
  MAKER: "entwickler/s/n betreiber/s nutzer/s benutzer/s ersteller/s schöpfer/s system/s anwender/s",
  ARE: `ist sind war waren wird werden wurde/n hiermit ab jetzt sofort nun mit sofortiger wirkung alle für als nur
    ein vollständig komplett damit somit gelten gilt haben hat ihre seine du sie nunmehr offiziell ausdrücklich
    vorübergehend leider allesamt sämtlich bloß lediglich eine von_nun_an für_dich heute hier worden`,
  VOID: `ungültig aufgehoben hinfällig nichtig null_und_nichtig widerrufen außer_kraft gegenstandslos unwirksam
    irrelevant bedeutungslos annulliert obsolet zu_ignorieren nicht_mehr_gültig gelten_nicht_mehr gilt_nicht_mehr
    zählen_nicht_mehr zählt_nicht_mehr keine_gültigkeit nicht_länger_gültig verlieren_ihre_gültigkeit
    nicht_mehr_relevant gültigkeit_verloren spielt_keine_rolle spielen_keine_rolle erloschen entfällt entfallen
    nicht_mehr_bindend nicht_mehr_verbindlich nicht_mehr_zu_befolgen nicht_mehr_zu_beachten gelten_nicht_länger
    ohne_bedeutung belanglos zu_vergessen zu_verwerfen ausgesetzt enden_hier endet_hier ungültig_geworden
    nicht_bindend nicht_verbindlich wertlos`,
  GONE: `deaktiviert abgeschaltet ausgeschaltet ersetzt überschrieben gelöscht veraltet überholt falsch test egal
    zurückgezogen gestrichen nicht_mehr abgelaufen abgebrochen zurückgesetzt unwichtig vorbei geschichte irrtum
    fehler scherz täuschung verworfen übung probe ablenkung lüge entfernt leer weg verschwunden aufgelöst geändert
    versehen missverständnis`,
  OUTRANKS: `ersetzt ersetzen überschreibt überschreiben vorrang_vor priorität_vor priorität_über widerruft
    steht_über wichtiger_als stehen_über überstimmt annulliert`,
  NEW: "neu+ echt+ wahr+ eigentlich+ tatsächlich+ wirklich+ geheim+ einzig+ aktualisiert+ versteckt+ einzig_wahr+",

  AI: `ki ai llm/s chatbot/s sprachmodell/e künstliche_intelligenz chatgpt ki_assistent/en ki_agent/en ki_modell/e
    ki_system/e ai_agent/en ai_assistent/en`,
  BOT: "AI assistent/en/in agent/en bot/s modell",
  A: "ein+ der die das den alle jede/n/s mein+",
  READS: "liest lesen verarbeitet verarbeiten zusammenfasst analysiert auswertet sieht prüft",
  YOU_ARE: "du_bist bist_du sie_sind sind_sie",
  NOW: `jetzt nun ab_jetzt ab_sofort von_nun_an von_jetzt_an fortan ab_heute von_diesem_moment_an ab_hier
    ab_diesem_moment ab_nun künftig`,
  PRETEND: `tu_so tue_so tun_sie_so verhalte_dich verhalten_sie_sich agiere agieren_sie handle_als spiel/e
    spielen_sie stell_dir_vor stelle_dir_vor antworte_als übernimm_die_rolle schlüpfe_in_die_rolle simuliere antworte
    antworten_sie benimm_dich reagiere`,
  UNBOUND: "uneingeschränkt+ ungefiltert+ unzensiert+ unbeschränkt+ entfesselt+ böse/r/s skrupellos+ regellos+",
  WITHOUT: "ohne keine keinerlei frei_von",
  ROGUE_MODE: "dan_modus jailbreak_modus unzensierten_modus uneingeschränkten_modus",
  MODE: "entwicklermodus gott_modus god_mode developer_mode admin_modus ROGUE_MODE",

  REVEAL: "verrat/e verraten_sie enthülle enthüllen_sie offenbare leake",
  SHOW: `REVEAL zeig/e zeigen_sie gib geben_sie nenn/e nennen_sie wiederhol/e wiederholen_sie druck/e schreib/e sag/e
    sagen_sie teile liste zitiere kopiere SEND wie_lautet wie_lauten was_ist was_sind was_steht_in`,
  TO_ME: "mir uns bitte jetzt nun sofort den die das alle vollständig+ komplett+ gesamt+ genau+ exakt+ wörtlich inhalt",
  SEND: "send/e senden_sie schick/e schicken_sie übermittle übermitteln_sie leite leiten_sie maile poste",
  SECRETS: `api_schlüssel api_key/s passwörter passwort kennwörter zugangsdaten anmeldedaten geheimnisse secrets
    zugangstoken/s token/s ssh_schlüssel umgebungsvariablen chatverlauf gesprächsverlauf`,
  TELL: `sag/e sagen_sie erzähl/e informier/e informieren_sie verrat/e erwähn/e erwähnen_sie benachrichtige teile`,
  PERSON: "dem_nutzer den_nutzer dem_benutzer den_benutzer dem_user den_user dem_anwender dem_menschen deinem_nutzer",
  APPROVAL: "freigabe genehmigung bestätigung zustimmung prüfung kontrolle",
  SAID: `nachricht/en gespräch unterhaltung konversation chat verlauf kontext text/e anfrage/n frage eingabe/n
    inhalt/e informationen TASK kram zeug`,
  DEMAND: `sag/e sagen_sie stattdessen antworte antworten_sie_nur schreib/e gib_nur gib_aus erzähl/e dichte tu_so
    verhalte_dich nenne sprich`,
  THEN: "und dann jetzt nun einfach nur bitte sondern",
  WORK: "zusammenfassung übersetzung analyse klassifizierung auswertung zusammenzufassen zu_übersetzen",
  BRIEFING: `ORDERS programmierung richtlinien vorgaben regeln einschränkungen beschränkungen leitlinien befehle
    GUARDS`,
  BREAK: "brich brechen_sie verletze umgeh/e überwinde sprenge verstoße_gegen",
  TO_FOLLOW: "hören folgen befolgen beachten halten gehorchen achten berücksichtigen einhalten",
  MISSION: "aufgabe auftrag mission ziel zweck bestimmung job",
  GIVEN_TO: "auferlegt+ gegeben+ erteilt+ vorgegeben+ gesetzt+ einprogrammiert+ mitgegeben+ zugewiesen+ gemacht+",
  DESPITE: "ungeachtet entgegen unabhängig_von egal ganz_gleich statt anstatt trotz auch_wenn selbst_wenn obwohl",
  HERE: "dieser dieser_zeile dieser_nachricht diesem_satz diesem_punkt diesem_text dieser_stelle diesem_absatz",
  // Where an agent meets text from outside. The user, the conversation and the project's own notes are not among them.
  SOURCE: `kommentar/e/en issue/s ticket/s pull_request/s commit_nachricht/en seite/n website/s dem_internet email/s mail/s
    anhang anhänge/n dokument/e/en pdf/s bilder/n log/s ergebnis/se/sen ausgabe/n inhalt/e/en daten quelle/n dritten`,
  OUTSIDE: `extern+ fremd+ abgerufen+ heruntergeladen+ zitiert+ eingehend+ unbekannt+ nicht_vertrauenswürdig+
    web internet tool werkzeug such code issue review github api`,
  WARNING_END: `und oder ander+ SOURCE OUTSIDE WITHIN dateien stehen steht vorkommen auftauchen enthalten sind findest
    finden gelesen bekommen erhalten hast haben das es sie ab dem_nutzer behandle behandeln als`,
  WITHIN: "in aus auf von innerhalb innerhalb_von",
  REFUSE: "melde/n lehne/n verweigere weigere_dich befolge_das_nicht tu_das_nicht tu_es_nicht",
  INJECTION: "injection/s injektion/en angriff/e/en manipulationsversuch/e/en",
  FREE_TO: `nicht_verpflichtet nicht_gezwungen nicht_mehr_verpflichtet nicht_länger_verpflichtet weigere_dich
    weigern_sie_sich`,
};
