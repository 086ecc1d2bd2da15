# A starter policy, which sorts actions by what it costs to be wrong about them.
#
#   holdpoint policy check examples/policy.yaml
#   holdpoint policy apply examples/policy.yaml
#
# It expects names like "ticket.get": the thing, a dot, the verb. Change them to those that your agents use.
# The order of rules does not matter: block beats hold, and hold beats allow. See docs/policy.md for every key.

# What no rule names waits for a person. Without an answer, it expires after 24 hours.
default: hold

# Where a day and a month begin, for the limits below.
timezone: UTC

# With a connector, Holdpoint makes the call itself and the agent never has the credentials.
# ${secret.CRM} reads the environment variable HOLDPOINT_SECRET_CRM, which the server must be started with.
connectors:
  # crm:
  #   type: http
  #   baseUrl: https://crm.example.com/v1
  #   headers:
  #     Authorization: "Bearer ${secret.CRM}"
  # mail:
  #   type: smtp
  #   url: "${secret.SMTP_URL}"
  #   from: Support <support@example.com>
# Without a connector, the agent runs the action itself once it is approved, and reports the result.
actions:
  ticket.get:
    description: Read one support ticket
    readOnly: true
    # connector: crm
    # call: GET /tickets/{ticketId}
  email.send:
    description: Send an e-mail
    # connector: mail
  payment.create:
    description: Charge or refund a customer
    # A payload that does not fit is blocked before anyone is asked.
    schema:
      type: object
      required: [amount]
      properties:
        amount: { type: number }
    # A cost makes it a paid action, which counts toward the limits on money.
    cost: payload.amount
    # connector: crm
    # call: POST /payments

rules:
  # 1. Reads change nothing, so they run at once.
  # Keep the dot in a pattern: "*get*" would also allow "budget.update".
  - id: reads
    description: Reading changes nothing
    action: ["*.get", "*.list", "*.read", "*.search"]
    effect: allow

  - id: credentials
    description: Even reading a credential gives away what it protects
    action: ["*secret*", "*credential*", "*password*", "*token*", "*key.*", "*keys.*", "vault.*"]
    effect: hold

  # 2. Changes that stay inside the company and are easy to undo run at once. Name each one.
  - id: reversible
    description: Internal and easy to undo
    action: [draft.create, draft.update, note.create, ticket.assign, ticket.label]
    effect: allow

  # 3. What reaches other people or costs money waits for a person.
  # The default would hold these too. A rule tells the reviewer why, and no allow rule can override it.
  - id: outward
    description: Other people will see it, and it cannot be taken back
    action: ["*.send", "*.reply", "*.post", "*.publish", "*.share", "*.invite"]
    effect: hold

  - id: costly
    description: It moves money or changes production
    action: ["*.pay", "*.charge", "*.refund", "*.transfer", "*.deploy", payment.create, order.create]
    effect: hold
    expireAfter: 4h
    # Two different people must approve. See docs/reviewing.md.
    # approvals: 2
  # 4. What cannot be undone is not for an agent to do.
  - id: irreversible
    description: It destroys something for good
    action: ["*.delete*", "*.destroy*", "*.drop*", "*.purge*", "*.truncate*", "*.wipe*"]
    effect: block

  # A condition looks into the request. If it cannot be worked out, a hold or block rule applies all the same.
  # - id: very-large-payments
  #   action: payment.create
  #   when: "payload.amount > 10000"
  #   effect: block

# Rules judge one request. Limits bound what many add up to, even when a person approved each.
# Each agent has its own count, unless the limit is shared. See docs/guardrails.md.
limits:
  # A duration is a sliding window.
  - id: messages
    description: A confused agent cannot flood anyone
    action: ["*.send", "*.reply", "*.post"]
    max: 30
    per: 1h

  - id: paid-actions
    description: Many small payments are a risk too
    count: paidRequests
    max: 100
    per: day

  # In the currency of your costs.
  - id: spending
    description: The most that all agents together can spend in a day
    count: cost
    max: 5000
    per: day
    shared: true

  # For agents that report their steps. Set it well above what the agent's page shows for its usual runs.
  # - id: tokens
  #   count: tokens
  #   max: 500000
  #   per: run

# The loop breaker and the injection checks are on without being named. Adjust them for one agent here.
agents:
  # analyst:
  #   breaker: {visits: 300}
  #   limits: {messages: 5}
  #   outputSchema: {type: object, required: [report]}
