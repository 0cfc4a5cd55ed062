import { useChat } from "@ai-sdk/react";
import { DefaultChatTransport, getToolName, isToolUIPart, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { memo, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import Text from "./text.jsx";
import "./main.css";

const SUGGESTIONS = ["How do rainbows form?", "What is the weather in Brest?", "Book a boat trip", "Show me some HTML"];
const OFFLINE = "You are offline, so nothing was sent.";

// The transport reads this on each request, including those that it sends by itself after an approval.
const settings = { smooth: true };
const transport = new DefaultChatTransport({
  api: "api/chat/assistant",
  fetch: (...request) => fetch(...request).catch((error) => Promise.reject(navigator.onLine ? error : Error(OFFLINE))),
  prepareSendMessagesRequest: ({ messages, trigger }) => ({ body: { ...settings, trigger, messages: messages.filter(isSent) } }),
});

// A question that was refused would be refused again, so it is left out. Any other stays, for "try again".
function isSent(message, index, all) {
  const speaks = (each) => each?.parts.some((part) => part.text?.trim() || isToolUIPart(part));
  const outcome = speaks(all[index + 1]) ? message : all[index + 1];
  return speaks(message) && !(message.role === "user" && /refused|content filter/.test(outcome?.metadata?.notice));
}

// The second click of a double click would hit whatever took the button's place, as Send takes Stop's.
function ignoreRepeat(event) {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", ignoreRepeat, { capture: true });

function Chat() {
  const [smooth, setSmooth] = useState(settings.smooth);
  const [draft, setDraft] = useState("");
  const [chat, setChat] = useState(0);
  const { messages, setMessages, sendMessage, status, stop, error, addToolApprovalResponse } = useChat({
    id: `chat-${chat}`,
    transport,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const busy = status === "submitted" || status === "streaming";
  const main = useRef();
  const note = (notice) => setMessages((all) => all.with(-1, { ...all.at(-1), metadata: { notice } }));

  function ask(text) {
    if (error) note(error.message); // the next question clears the error
    sendMessage({ text });
    main.current.scrollTop = 0; // which is the newest end
  }

  function send(event) {
    event.preventDefault();
    if (busy || !draft.trim()) return;
    ask(draft);
    setDraft("");
  }

  return (
    <>
      <header>
        <h1>wordpace</h1>
        <button onClick={() => stop().then(() => setChat(chat + 1))}>New chat</button>
        <div className="switch" role="group" aria-label="Delivery">
          {[false, true].map((value) => (
            <button key={value} aria-pressed={smooth === value} onClick={() => setSmooth((settings.smooth = value))}>
              {value ? "Smoothed" : "Raw"}
            </button>
          ))}
        </div>
      </header>
      <main ref={main}>
        <div role="log">
          {messages.length === 0 && <p className="hint">Ask the same thing raw and smoothed, and watch it arrive.</p>}
          {messages.map((message) => {
            const latest = message === messages.at(-1) && { busy, error, answer: addToolApprovalResponse };
            return <Message key={message.id} message={message} {...latest} />;
          })}
          {busy && <p role="status">Answering…</p>}
        </div>
      </main>
      <footer>
        <nav>
          {SUGGESTIONS.map((text) => (
            <button key={text} disabled={busy} onClick={() => ask(text)}>{text}</button>
          ))}
        </nav>
        <form onSubmit={send}>
          <input aria-label="Message" placeholder="Ask something" value={draft} onChange={(e) => setDraft(e.target.value)} />
          {busy && <button type="button" className="primary" onClick={() => stop().then(() => note("Stopped."))}>Stop</button>}
          {!busy && <button className="primary">Send</button>}
        </form>
      </footer>
    </>
  );
}

// With `memo`, a new word draws only the latest message again.
const Message = memo(({ message, busy, error, answer }) => {
  const notice = error?.message ?? message.metadata?.notice;
  const wasSent = notice !== OFFLINE && !message.parts.some((part) => part.state === "approval-requested");
  return (
    <article className={message.role}>
      {message.parts.map((part, key) => {
        if (isToolUIPart(part)) return <Tool key={key} {...{ part, busy, wasSent }} answer={!notice && answer} />;
        if (part.type !== "text" && part.type !== "reasoning") return null;
        if (part.type === "reasoning" || message.role === "user") return <p key={key} className={part.type}>{part.text}</p>;
        return <Text key={key} text={part.text} wasCut={notice} />;
      })}
      {notice && <p role="alert">{notice}</p>}
    </article>
  );
});

// Only the latest message's approvals can be answered, and they are sent once all of them are.
function Tool({ part, busy, wasSent, answer }) {
  const reply = (approved) => answer({ id: part.approval.id, approved });
  function outcome() {
    if (part.state === "output-available") return `${part.approval ? "Approved: " : ""}${JSON.stringify(part.output)}`;
    if (part.state === "output-error") return part.errorText;
    if (part.approval?.approved === false) return "Denied";
    if (part.state === "approval-requested") return answer ? "May this run?" : "Not run. This request has expired.";
    if (busy) return "Waiting…";
    if (part.approval && !wasSent) return answer ? "Waits for your other answers." : "Not run. Your approval was never sent.";
    return "No result came back, so it may or may not have run.";
  }
  return (
    <div className="tool">
      <code>{`${getToolName(part)}(${JSON.stringify(part.input) ?? ""})`}</code>
      <output>{outcome()}</output>
      {part.state === "approval-requested" && answer && (
        <div>
          <button className="primary" onClick={() => reply(true)}>Approve</button>{" "}
          <button onClick={() => reply(false)}>Deny</button>
        </div>
      )}
    </div>
  );
}

createRoot(document.getElementById("root")).render(<Chat />);
