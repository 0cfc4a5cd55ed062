// A remark plugin that finds maths. The parser does the finding, so code is left alone.
import { mathFromMarkdown } from "mdast-util-math";
import { math } from "micromark-extension-llm-math";

const DOLLAR = "$".charCodeAt(0);
const BACKSLASH = "\\".charCodeAt(0);

// The parser would take any two dollar signs for maths. It may try only where one of these matches.
const IN_A_LINE = [
  /^\$(?![\d.,]+ [a-z]{2})[^\s$`]([^$`\n]*[^\s$`([])?\$(?!\w)/, // $a*b$, but not "$5 and $10" or "$HOME/$USER"
  /^\$ [^$`\n]*[\\^_=][^$`\n]* \$(?!\w)/, // $ x^2 $, but not "5 $ or 10 $"
  /^\$\$[^`]+?\$\$/,
  /^\\\(/,
  /^\\\[(?![\w ,]+\\\])/, // \[x^2\], but not the escaped brackets of \[1\]
];
// A block that is not closed would swallow the rest of the answer.
const AS_A_BLOCK = [
  /^\$\$ *\n((?!\$\$)[^])*\n[ >]*\$\$ *(\n|$)/,
  /^\\\[ *\n((?!\\\])[^])*\\\] *(\n|$)/,
];

export default function maths(source) {
  const startsWith = (patterns, point) => patterns.some((pattern) => pattern.test(source.slice(point.offset)));

  function onlyWhere(patterns, rules) {
    const guarded = (rule) => ({
      ...rule,
      tokenize(effects, ok, notOk) {
        return startsWith(patterns, this.now()) ? rule.tokenize.call(this, effects, ok, notOk) : notOk;
      },
    });
    return { [DOLLAR]: guarded(rules[DOLLAR]), [BACKSLASH]: guarded(rules[BACKSLASH]) };
  }

  const { text, flow } = math();
  (this.data().micromarkExtensions ??= []).push({ text: onlyWhere(IN_A_LINE, text), flow: onlyWhere(AS_A_BLOCK, flow) });
  (this.data().fromMarkdownExtensions ??= []).push(mathFromMarkdown());

  // `$$` and `\[` ask for a line of their own, even in the middle of a paragraph.
  return function markDisplayed(node) {
    if (node.type === "inlineMath" && startsWith([/^\$\$/, /^\\\[/], node.position.start)) {
      node.data.hProperties.className = ["math-display"];
    }
    node.children?.forEach(markDisplayed);
  };
}
