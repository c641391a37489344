// Everything is written as text nodes, because customers wrote much of it.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function render({ model, el }) {
  const root = element("div", "afaudit-review");
  root.tabIndex = 0;
  // Otherwise JupyterLab takes the digits as its own shortcuts.
  root.dataset.lmSuppressShortcuts = "true";
  const note = element("input", "note");
  note.placeholder = note.ariaLabel = "Note (optional)";
  el.append(root);

  const view = () => model.get("view");
  const move = (by) => model.send({ place: view().place + by });
  const answer = (label) => model.send({ place: view().place, label, note: note.value });

  function button(text, title, action, isChosen) {
    const made = element("button", isChosen ? "chosen" : "", text);
    made.title = title;
    made.onclick = () => { action(); root.focus(); };
    return made;
  }

  function body(now) {
    const claims = now.claims.map((claim) =>
      element("div", "pair",
        element("div", "", claim.text, claim.reason && element("div", "reason", `Flagged: ${claim.reason}`)),
        element("div", "evidence", claim.evidence || "(no evidence is near)")));
    const sources = now.sources.map(([heading, text]) =>
      element("details", "", element("summary", "", heading), element("pre", "", text)));
    const choices = Object.entries(now.labels).map(([label, meaning], index) =>
      button(`${index + 1} ${label.replace("_", " ")}`, meaning, () => answer(label), label === now.answer));
    return [
      element("p", "", element("b", "", "User: "), now.question),
      element("p", "", element("b", "", `${now.agent}: `), now.response),
      element("div", "pair soft", element("div", "", "Claim"), element("div", "", "Nearest evidence")),
      ...claims,
      element("div", "choices", ...choices, note, button("←", "Back", () => move(-1)), button("→", "Next", () => move(1))),
      element("p", "verdict", now.verdict && `Saved. The detector said: ${now.verdict}. Press Enter for the next.`),
      element("div", "soft", "All that the agent had"),
      ...sources,
    ];
  }

  function draw() {
    const now = view();
    if (!now.answer) note.value = "";
    const status = `${now.answered} of ${now.total} labelled by ${now.reviewer}. Click here, then use 1 to 5, Enter and the arrow keys.`;
    const done = now.total ? "That was the last one." : "Nothing to label. Draw a sample with: afaudit grounding sample";
    root.replaceChildren(
      element("div", "soft", now.total && status),
      element("p", "reason", now.problem),
      ...(now.claims ? body(now) : [element("p", "", done)]),
    );
  }

  root.addEventListener("keydown", (event) => {
    if (event.target !== root || event.ctrlKey || event.metaKey || event.altKey) return;
    const label = view().claims && Object.keys(view().labels)[Number(event.key) - 1];
    const by = { Enter: 1, ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!label && !by) return;
    event.preventDefault();
    event.stopPropagation();
    if (label) answer(label);
    else move(by);
  });
  model.on("change:view", draw);
  draw();
}

export default { render };
