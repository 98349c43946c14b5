// Every page works without this file. It adds passkeys, live updates, copying and printing, and
// keeps what is typed in one form while another is sent.

let faultsLeft = 3;

function reportFault(error, line = 0) {
  if (faultsLeft-- <= 0) return;
  const { section = "" } = document.body.dataset;
  const body = JSON.stringify({ name: error?.name ?? "Error", section, line });
  navigator.sendBeacon("/browser-faults", body);
}
addEventListener("error", (event) => reportFault(event.error, event.lineno));
addEventListener("unhandledrejection", (event) => reportFault(event.reason));

const parsePage = async (response) =>
  new DOMParser().parseFromString(await response.text(), "text/html");

async function passkeyOptions(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  body.set("_form", form.dataset.passkey);
  const response = await fetch(location.href, { method: "POST", body });
  if (response.headers.get("content-type")?.includes("json")) return response.json();

  const reason = (await parsePage(response)).querySelector("#refusal")?.textContent;
  throw new Error(reason ?? "Reload the page and try again.");
}

async function askPasskey(form, submitter) {
  if (!globalThis.PublicKeyCredential?.parseRequestOptionsFromJSON) {
    throw new Error("Passkeys need a current browser, and an https or localhost address.");
  }
  const options = await passkeyOptions(form, submitter);
  const { credentials } = navigator;
  return options.user
    ? credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) })
    : credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) });
}

const passkeyProblems = {
  NotAllowedError: "No passkey was given, so nothing was sent.",
  InvalidStateError: "This device already has a passkey for you.",
  SecurityError: "Passkeys work only at this server's public host name, never at an IP address.",
};

addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.passkey || form.elements.passkey.value) return;

  event.preventDefault();
  try {
    form.elements.passkey.value = JSON.stringify(await askPasskey(form, event.submitter));
    form.requestSubmit(event.submitter);
  } catch (error) {
    form.querySelector("output").textContent = passkeyProblems[error.name] ?? error.message;
  }
});

addEventListener("click", async ({ target }) => {
  if (target.matches("[data-print]")) print();
  if (target.matches("[data-copy]")) {
    await navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = "Copied";
  }
});

/** The fields that a person has changed, and whether the page holds words that are not yet saved. */
const changed = new Set();
let typed = document.querySelector("#refusal") !== null;
addEventListener("input", ({ target }) => {
  changed.add(target);
  typed = true;
});

const ticks = ({ type }) => type === "checkbox" || type === "radio";
const fieldKey = (field) =>
  JSON.stringify([field.form.elements._form?.value, field.name, ticks(field) && field.value]);
const formId = ({ form }) => form.elements._id?.value;

/** The page that holds a form until its sender signs in again passes on what was carried to it. */
const signedOut = document.querySelector("#signed-out") !== null;

// Sending one form draws the page again, so what was typed into the others is carried across.
addEventListener("submit", ({ target: sent }) => {
  if (signedOut) return;
  const others = [...changed].filter(
    ({ form, type }) => form && form !== sent && type !== "password",
  );
  const fields = others.map((field) => ({
    key: fieldKey(field),
    id: formId(field),
    value: field.value,
    checked: field.checked,
    drawn: field.defaultValue,
    version: field.form.elements.ifVersion?.value,
  }));
  sessionStorage.setItem("carried", JSON.stringify({ path: location.pathname, fields }));
});

function takeBack({ key, id, value, checked, drawn, version }) {
  const alike = [...document.querySelectorAll("form [name]")].filter(
    (one) => fieldKey(one) === key,
  );
  const field = alike.find((one) => formId(one) === id) ?? (!id && alike[0]);
  if (!field) return;

  if (version) field.form.elements.ifVersion.value = version;
  if (ticks(field)) field.checked = checked;
  else if (field.type === "textarea" && drawn && value.startsWith(drawn)) {
    field.value = field.defaultValue + value.slice(drawn.length);
  } else field.value = value;
  field.closest("details")?.setAttribute("open", "");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

const carried = JSON.parse(sessionStorage.getItem("carried"));
if (!signedOut) {
  sessionStorage.removeItem("carried");
  if (carried?.path === location.pathname) carried.fields.forEach(takeBack);
}

/** What can be focused, by names that hold from one drawing to the next while counts change. */
function controlsOf(view) {
  const all = view.querySelectorAll("summary, a, button, input, textarea, select");
  const alike = Map.groupBy(all, (one) => {
    const words = one.name || one.getAttribute("href") || one.textContent;
    return `${one.tagName} ${words.replaceAll(/\b\d+ \w+/g, "")}`;
  });
  return new Map([...alike].flatMap(([name, group]) => group.map((one, n) => [name + n, one])));
}

/** Puts the fresh drawing in place, with each fold and the focus as the person left them. */
function redraw(view, fresh) {
  const [before, after, focused] = [controlsOf(view), controlsOf(fresh), document.activeElement];
  view.replaceWith(fresh);
  for (const [name, control] of before) {
    const twin = after.get(name);
    if (twin?.tagName === "SUMMARY") twin.parentElement.open = control.parentElement.open;
    if (control === focused) twin?.focus({ preventScroll: true });
  }
}

const firstPauseMs = 1000;
const longestPauseMs = 15_000;

/** While a page marks itself as live, it is drawn again, unless the person is in the middle of it. */
async function refresh(pauseMs) {
  const view = document.querySelector("#view");
  if (!view.querySelector("[data-live]")) return;

  const inUse = () =>
    typed || view.querySelector("select:focus, :popover-open") || !getSelection().isCollapsed;
  if (!document.hidden && !inUse()) {
    const response = await fetch(location.href).catch(() => null);
    const fresh = response?.ok && !response.redirected && (await parsePage(response));
    if (fresh && !inUse()) redraw(view, fresh.querySelector("#view"));
  }
  setTimeout(refresh, pauseMs, Math.min(pauseMs * 1.5, longestPauseMs));
}
setTimeout(refresh, firstPauseMs, firstPauseMs);

for (const answer of document.querySelectorAll("[data-stream]")) {
  const stream = new EventSource(answer.dataset.stream);
  let text = "";
  stream.addEventListener("open", () => {
    text = "";
  });
  stream.addEventListener("text", ({ data }) => {
    text += JSON.parse(data).text;
    answer.textContent = text;
  });
  stream.addEventListener("end", () => {
    stream.close();
    location.replace(location.pathname);
  });
}
