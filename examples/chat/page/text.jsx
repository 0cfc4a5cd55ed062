// The model's Markdown. It runs no script and fetches no address.
import "katex/dist/katex.min.css";
import Markdown from "react-markdown";
import katex from "rehype-katex";
import gfm from "remark-gfm";
import remend from "remend";
import maths from "./maths.js";

// remend closes what a cut left open, such as `**`. These repairs of its own would drop text, as after `i<n`.
const KEEP_ALL_TEXT = { htmlTags: false, links: false, images: false, katex: false };

// `<title>` is then a word like any other, and the Markdown after it is still drawn.
function noHtml() {
  (this.data().micromarkExtensions ??= []).push({ disable: { null: ["htmlFlow", "htmlText"] } });
}

const Link = ({ href, children }) => <a href={href} target="_blank" rel="noreferrer" children={children} />;

// Loading an image would tell its address to a stranger, so it becomes a link.
const Image = ({ src, alt }) => <Link href={src}>{alt || src}</Link>;

export default function Text({ text, wasCut }) {
  const source = wasCut ? remend(text, KEEP_ALL_TEXT) : text;
  return (
    <div className="text">
      <Markdown
        remarkPlugins={[gfm, noHtml, [maths, source]]}
        rehypePlugins={[[katex, { maxSize: 10, strict: false }]]}
        components={{ a: Link, img: Image }}
        children={source}
      />
    </div>
  );
}
