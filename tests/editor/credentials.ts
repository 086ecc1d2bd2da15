/** A policy with each kind of typed-in credential. Every one of them has the word "hidden". */
export const WITH_CREDENTIALS = `# The old key was Authorization: "Bearer old-hidden-key"
connectors:
  crm:
    type: http
    baseUrl: https://crm.example.com/v1
    headers:
      Authorization: Bearer crm-hidden-key # crm-hidden-key is also in the safe
      X-Api-Key: >-
        folded-hidden-key
  mail: { type: smtp, url: "smtp://agent:mail-hidden-word@mail.example.com:587", from: agent@example.com }
actions:
  ticket.get: { connector: crm, call: "GET /tickets/{id}" }
injection:
  classifier: { url: "https://models.example.com/v1", model: small, apiKey: "model,hidden-key" }
channels:
  ops: { type: slack, url: "https://chat.example.com/services/hidden-path", events: [job.failed] }
rules:
  - { id: no-drops, action: db.drop, effect: block }
`;
