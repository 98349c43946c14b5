// Every page works without this file. It adds passkeys, live updates, copying and printing.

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

let typed = false;
addEventListener("input", () => {
  typed = true;
});

const firstPauseMs = 1000;
const longestPauseMs = 15_000;

/** While a page marks itself as live, it is drawn again, unless the person is in the middle of it. */
async function refresh(pauseMs) {
  const main = document.querySelector("main");
  if (!main.querySelector("[data-live]")) return;

  const inUse = () =>
    typed || main.querySelector(":focus, details[open]:not(.shown)") || !getSelection().isCollapsed;
  if (!document.hidden && !inUse()) {
    const response = await fetch(location.href).catch(() => null);
    const fresh = response?.ok && !response.redirected && (await parsePage(response));
    if (fresh && !inUse()) main.querySelector("#view").replaceWith(fresh.querySelector("#view"));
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
