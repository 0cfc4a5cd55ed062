import { useChat } from "@ai-sdk/react";
import {
  DefaultChatTransport,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
} from "ai";
import { useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import Markdown from "react-markdown";
import gfm from "remark-gfm";
import remend from "remend";
import "./main.css";

const SUGGESTIONS = ["How do rainbows form?", "What is the weather in Brest?", "Book a boat trip", "Show me some HTML"];

// The transport reads this on each request, including those that it sends by itself after an approval.
const settings = { smooth: true };
const transport = new DefaultChatTransport({
  api: "api/chat/assistant",
  prepareSendMessagesRequest: ({ id, messages, trigger, messageId }) => ({
    body: { ...settings, id, trigger, messageId, messages: answered(messages) },
  }),
});

// A question that got no answer may be refused again, so it is left out from then on.
function answered(messages) {
  const saysSomething = (message) => message.parts.some((part) => part.text?.trim() || isToolUIPart(part));
  const said = messages.filter(saysSomething);
  return said.filter((message, index) => message.role !== "user" || said[index + 1]?.role !== "user");
}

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

  function note(notice) {
    setMessages((all) => all.with(-1, { ...all.at(-1), metadata: { notice } }));
  }

  function ask(text) {
    if (error) note(error.message); // the next question clears the error
    sendMessage({ text });
    main.current.scrollTop = 0; // which is the newest end
  }

  async function stopAnswer(event) {
    if (event.detail > 1) return; // a double click on Send, whose place this button takes
    await stop();
    note("Stopped.");
  }

  function send(event) {
    event.preventDefault();
    if (busy || !draft.trim()) return;
    ask(draft);
    setDraft("");
  }

  function startAgain() {
    stop();
    setChat(chat + 1);
  }

  return (
    <>
      <header>
        <h1>wordpace</h1>
        <button onClick={startAgain}>New chat</button>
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
          {messages.map((message) => (
            <article key={message.id} className={message.role}>
              {message.parts.map((part, index) => (
                <Part
                  key={index}
                  part={part}
                  isCutShort={message.metadata?.notice || (error && message === messages.at(-1))}
                  answer={message === messages.at(-1) && addToolApprovalResponse}
                />
              ))}
              {message.metadata?.notice && <p role="alert">{message.metadata.notice}</p>}
            </article>
          ))}
          {busy && <p role="status">Answering…</p>}
          {error && <p role="alert">{error.message}</p>}
        </div>
      </main>
      <footer>
        <nav>
          {SUGGESTIONS.map((text) => (
            <button key={text} disabled={busy} onClick={() => ask(text)}>
              {text}
            </button>
          ))}
        </nav>
        <form onSubmit={send}>
          <input aria-label="Message" placeholder="Ask something" value={draft} onChange={(e) => setDraft(e.target.value)} />
          {busy ? (
            <button key="stop" type="button" className="primary" onClick={stopAnswer}>
              Stop
            </button>
          ) : (
            <button key="send" className="primary">
              Send
            </button>
          )}
        </form>
      </footer>
    </>
  );
}

// Only the last message's approvals can be answered.
function Part({ part, isCutShort, answer }) {
  if (part.type === "reasoning") return <p className="reasoning">{part.text}</p>;
  if (part.type === "text") {
    // HTML stays text. Images are left out, since loading one tells its address to a stranger.
    return (
      <div className="text">
        <Markdown remarkPlugins={[gfm]} disallowedElements={["img"]} components={{ a: Link }}>
          {isCutShort ? remend(part.text, { linkMode: "text-only" }) : part.text}
        </Markdown>
      </div>
    );
  }
  if (!isToolUIPart(part)) return null;
  return (
    <div className="tool">
      <code>
        {getToolName(part)}({JSON.stringify(part.input)})
      </code>
      {part.approval?.approved !== undefined && <output>{part.approval.approved ? "Approved" : "Denied"}</output>}
      {part.state === "output-available" && <output>{JSON.stringify(part.output)}</output>}
      {part.state === "output-error" && <output>{part.errorText}</output>}
      {part.state === "approval-requested" && !answer && <output>This request has expired.</output>}
      {part.state === "approval-requested" && answer && (
        <div>
          <button className="primary" onClick={() => answer({ id: part.approval.id, approved: true })}>
            Approve
          </button>{" "}
          <button onClick={() => answer({ id: part.approval.id, approved: false })}>Deny</button>
        </div>
      )}
    </div>
  );
}

function Link({ href, children }) {
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

createRoot(document.getElementById("root")).render(<Chat />);
