// Everything is written as text nodes, because customers wrote much of it.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function render({ model, el }) {
  const [heading, story, choices, status, evidence] = ["soft", "", "choices", "status", ""].map(
    (name) => element("div", name));
  const note = element("input", "note");
  note.placeholder = note.ariaLabel = "Note (optional)";
  status.role = "status";
  const controls = element("div", "choices", choices, note,
    button("←", "Back", () => move(-1)), button("→", "Next", () => move(1)));
  const root = element("div", "afaudit-review mathjax_ignore", heading, story, controls, status, evidence);
  root.tabIndex = 0;
  // Otherwise JupyterLab takes the digits as its own shortcuts.
  root.dataset.lmSuppressShortcuts = "true";
  el.append(root);

  const view = () => model.get("view");
  // The message that awaits its reply, and a move that was asked for meanwhile.
  let waiting = null;
  let nextMove = 0;
  // Notes that are typed but not saved, by response. And the response whose evidence is drawn.
  const drafts = new Map();
  let drawnId;

  const isNoteUnsaved = () => drafts.has(view().id) && drafts.get(view().id) !== view().note;

  function send(by, label) {
    const { place } = view();
    waiting = { id: String(Math.random()), place, to: place + by, ...(label && { label, note: note.value }) };
    model.send(waiting);
    showStatus();
  }

  // An answer given during a save is dropped: it was meant for a response that is not yet shown.
  function answer(label) {
    if (!waiting && view().id) send(0, label);
  }

  function move(by) {
    if (waiting) nextMove = waiting.to === waiting.place ? by : 0;
    else send(by, isNoteUnsaved() && view().answer);
  }

  function button(text, title, action, isChosen) {
    const made = element("button", isChosen ? "chosen" : "", text);
    made.title = title;
    made.onclick = () => { action(); root.focus(); };
    return made;
  }

  function statusWords(now) {
    if (waiting?.label) return "Saving…";
    if (now.problem) return now.problem;
    if (!now.total) return "Nothing to label. Draw a sample with: afaudit grounding sample";
    if (!now.id) return now.answered < now.total ? "That was the last one. Go back for those that you skipped." : "All are saved. Go back to correct one.";
    if (!now.answer) return isNoteUnsaved() ? "Not labelled. The note is saved with your label." : "Not labelled.";
    if (isNoteUnsaved()) return "The note is not saved. Press Enter to save it.";
    return `Saved as ${now.answer.replace("_", " ")}. The detector said: ${now.verdict}. Press Enter for the next.`;
  }

  function showStatus() {
    status.textContent = statusWords(view());
    status.classList.toggle("reason", Boolean(view().problem) && !waiting);
  }

  function draw() {
    const now = view();
    heading.replaceChildren(
      element("div", "", now.whose),
      element("div", "", now.total && `Round ${now.round}: ${now.answered} of ${now.total} labelled by ${now.reviewer}, and ${now.unlabelled} with no label from anyone.`),
      element("div", "", now.id && `Response ${now.place + 1}: ${now.id}. Click here, then use 1 to 5, Enter and the arrow keys.`));
    story.replaceChildren(...(now.id ? [
      element("p", "", element("b", "", "User: "), now.question),
      element("p", "", element("b", "", `${now.agent}: `), now.response),
      element("div", "pair soft", element("div", "", "Claim"), element("div", "", "Nearest evidence")),
      ...now.claims.map((claim) =>
        element("div", "pair",
          element("div", "", claim.text, claim.reason && element("div", "reason", `Flagged: ${claim.reason}`)),
          element("div", "evidence", claim.evidence || "(no evidence is near)"))),
    ] : []));
    const hadFocus = root.contains(document.activeElement);
    choices.replaceChildren(...Object.entries(now.id ? now.labels : {}).map(([label, meaning], index) =>
      button(`${index + 1} ${label.replace("_", " ")}`, meaning, () => answer(label), label === now.answer)));
    // Evidence that the reviewer has opened stays open until the response changes.
    if (drawnId !== now.id) {
      drawnId = now.id;
      evidence.replaceChildren(...(now.id ? [
        element("div", "soft", "All that the agent had"),
        ...now.sources.map(([name, text]) => element("details", "", element("summary", "", name), element("pre", "", text))),
      ] : []));
    }
    note.value = drafts.get(now.id) ?? now.note ?? "";
    note.hidden = !now.id;
    if (hadFocus && (!root.contains(document.activeElement) || note.hidden)) root.focus();
    showStatus();
  }

  model.on("change:view", () => {
    const isReply = waiting?.id === view().reply_to;
    const by = isReply && !view().problem ? nextMove : 0;
    if (isReply) [waiting, nextMove] = [null, 0];
    draw();
    if (by) move(by);
  });
  note.addEventListener("input", () => {
    drafts.set(view().id, note.value);
    showStatus();
  });
  note.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    root.focus();
    if (isNoteUnsaved() && view().answer) answer(view().answer);
  });
  root.addEventListener("keydown", (event) => {
    if (event.target === note || event.ctrlKey || event.metaKey || event.altKey) return;
    // A button that was reached with Tab keeps its Enter.
    if (event.key === "Enter" && event.target.tagName === "BUTTON") return;
    const label = Object.keys(view().labels)[Number(event.key) - 1];
    const by = { Enter: 1, ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!label && !by) return;
    event.preventDefault();
    event.stopPropagation();
    if (label) answer(label);
    else move(by);
  });
  draw();
}

export default { render };
