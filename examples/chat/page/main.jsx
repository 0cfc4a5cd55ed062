import { useChat } from "@ai-sdk/react";
import { DefaultChatTransport, getToolName, isToolUIPart, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { memo, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import Text from "./text.jsx";
import "./main.css";

const SUGGESTIONS = ["How do rainbows form?", "What is the weather in Brest?", "Book a boat trip", "Show me some HTML"];
const OFFLINE = "You are offline, so nothing was sent.";
const LOST = "The connection to the server was lost.";
// These notices are about the question itself. Sent along with the next question, it would spoil that one too.
const REJECTED = /HTTP (400|413|422)|content filter|server refused/;

// The transport reads this on each request, including those that it sends by itself after an approval.
const settings = { smooth: true };
const transport = new DefaultChatTransport({
  api: "api/chat/assistant",
  fetch: post,
  prepareSendMessagesRequest: ({ messages, trigger }) => ({ body: { ...settings, trigger, messages: messages.filter(isSent) } }),
});

async function post(...request) {
  const response = await fetch(...request).catch((error) => Promise.reject(navigator.onLine ? error : Error(OFFLINE)));
  if (response.status >= 500) throw Error(LOST); // the body is a gateway's own error page
  return response;
}

// A broken connection is a TypeError, which each browser words in its own way.
const inPlainWords = (error) => (error instanceof TypeError ? LOST : error?.message);

// A question that failed stays in the history, so that "try again" means something to the model.
function isSent(message, index, all) {
  const speaks = (each) => each?.parts.some((part) => part.text?.trim() || isToolUIPart(part));
  const outcome = speaks(all[index + 1]) ? message : all[index + 1];
  return speaks(message) && !(message.role === "user" && REJECTED.test(outcome?.metadata?.notice));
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
  const { messages, setMessages, sendMessage, regenerate, status, stop, error, addToolApprovalResponse } = useChat({
    id: `chat-${chat}`,
    transport,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    onFinish({ finishReason, isAbort, isError }) {
      if (!finishReason && !isAbort && !isError) note(LOST); // the stream just ended
    },
  });
  const busy = status === "submitted" || status === "streaming";
  const main = useRef();

  function note(notice) {
    const noted = (message) => ({ ...message, metadata: { ...message.metadata, notice } });
    setMessages((all) => all.with(-1, noted(all.at(-1))));
  }

  function retry() {
    note(undefined);
    regenerate();
  }

  function ask(text) {
    if (error) note(inPlainWords(error)); // the next question clears the error
    sendMessage({ text });
    main.current.scrollTop = 0; // which is the newest end
  }

  function send(event) {
    event.preventDefault();
    if (busy || !draft.trim()) return;
    ask(draft);
    setDraft("");
  }

  // Shift+Enter starts a new line. So does Enter on a phone, which has no such keys.
  function sendOnEnter(event) {
    if (event.nativeEvent.isComposing) return; // in Japanese or Chinese input, Enter chooses a word
    if (event.key === "Enter" && !event.shiftKey && !matchMedia("(pointer: coarse)").matches) send(event);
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
            const latest = message === messages.at(-1) && { busy, error, retry, answer: addToolApprovalResponse };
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
          <textarea
            aria-label="Message"
            placeholder="Ask something"
            value={draft}
            onChange={(event) => setDraft(event.target.value)}
            onKeyDown={sendOnEnter}
          />
          {busy && <button type="button" className="primary" onClick={() => stop().then(() => note("Stopped."))}>Stop</button>}
          {!busy && <button className="primary">Send</button>}
        </form>
      </footer>
    </>
  );
}

// With `memo`, a new word draws only the latest message again.
const Message = memo(({ message, busy, error, retry, answer }) => {
  const notice = inPlainWords(error) ?? message.metadata?.notice;
  const text = message.parts.filter((part) => part.type === "text").map((part) => part.text).join("\n\n");
  const canCopy = message.role === "assistant" && text.trim();
  // A new attempt replaces the answer, and would hide that a tool has run.
  const canRetry = retry && notice && !message.parts.some(isToolUIPart);
  const wasSent = notice !== OFFLINE && !message.parts.some((part) => part.state === "approval-requested");
  return (
    <article className={message.role}>
      {message.parts.map((part, key) => {
        if (isToolUIPart(part)) {
          const needsApproval = message.metadata?.needsApproval?.includes(getToolName(part));
          return <Tool key={key} {...{ part, busy, wasSent, needsApproval }} answer={!notice && answer} />;
        }
        if (part.type !== "text" && part.type !== "reasoning") return null;
        if (part.type === "reasoning" || message.role === "user") return <p key={key} className={part.type}>{part.text}</p>;
        return <Text key={key} text={part.text} wasCut={notice && part === message.parts.at(-1)} />;
      })}
      {notice && <p role="alert">{notice}</p>}
      {!busy && (canRetry || canCopy) && (
        <div className="actions">
          {canRetry && <button onClick={retry}>Try again</button>}
          {canCopy && <Copy text={text} />}
        </div>
      )}
    </article>
  );
});

// It copies the Markdown as the model sent it, and not as it is drawn.
function Copy({ text }) {
  const [outcome, setOutcome] = useState("");
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied.");
    } catch {
      setOutcome("The browser does not allow copying here."); // it needs HTTPS or localhost
    }
  }
  return (
    <>
      <button onClick={copy} onBlur={() => setOutcome("")}>Copy answer</button>
      <span aria-live="polite">{outcome}</span>
    </>
  );
}

// Only the latest message's approvals can be answered, and they are sent once all of them are.
function Tool({ part, busy, wasSent, needsApproval, answer }) {
  const reply = (approved) => answer({ id: part.approval.id, approved });
  function outcome() {
    if (part.state === "output-available") return `${part.approval ? "Approved: " : ""}${JSON.stringify(part.output)}`;
    if (part.state === "output-error") return part.errorText;
    if (part.approval?.approved === false) return "Denied";
    if (part.state === "approval-requested") return answer ? "May this run?" : "Not run. This request has expired.";
    if (busy) return "Waiting…";
    if (needsApproval && !part.approval) return "Not run. It was never approved.";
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
