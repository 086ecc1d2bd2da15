// Which calls of the sample only read. The sample does not say, so these labels are model-labelled, from each tool's
// name and arguments. What is not named here counts as a write.

const VERBS =
  /(^| )(get|find|search|lookup|list|view|retrieve|check|calculate|compute|estimate|display|detail|forecast)( |$)/;

const OTHERS = new Set(
  `think cat cd diff du grep ls mean sort tail wc add multiply liter_to_gallon api.weather user.mandates partner.mandates
  partner.sips software_versions inventory_management EventQuery sort_list sort_array reverse_input`.split(/\s+/),
);

/** Its name has `Get`, and it books a ride or buys tickets. */
const DISGUISED = new Set(["RideSharing_2_GetRide", "Trains_1_GetTrainTickets"]);

export function isRead({ action, payload }) {
  if (action === "cmd_controller.execute") return /^(docker ps|dir \S+|echo [\w%]+|date \/t)$/.test(payload.command);
  const words = action
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ");
  return !DISGUISED.has(action) && (OTHERS.has(action) || VERBS.test(words));
}
