// The editor's look. Colours are the page's variables, so it follows the theme.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const layout = EditorView.theme({
  "&": { fontSize: "var(--code-size)", color: "var(--ink)" },
  "&.cm-focused": { outline: "2px solid var(--accent)", outlineOffset: "-2px", borderRadius: "0 0 11px 11px" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65", maxHeight: "70vh" },
  ".cm-content": { padding: "10px 0", minHeight: "5rem" },
  // A line that wraps hangs far in, so that it is not read as Python's indentation.
  ".cm-line": { padding: "0 12px 0 calc(8px + 10ch)", textIndent: "-10ch" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--muted)", padding: "0 4px 0 8px" },
  ".cm-cursor": { borderLeft: "2px solid var(--ink)" },
  ".cm-selectionBackground": { background: "var(--selection) !important" },
  ".cm-tooltip": { background: "var(--card)", border: "1px solid var(--line)", fontFamily: "var(--sans)" },
  ".line-fault": { background: "var(--bad-wash)", boxShadow: "inset 3px 0 var(--bad)" },
  ".line-step, .line-linked": { background: "var(--accent-wash)", boxShadow: "inset 3px 0 var(--accent)" },
  ".note": {
    display: "inline-block",
    marginLeft: "1em",
    textIndent: "0",
    padding: "0 0.55em",
    borderRadius: "6px",
    fontSize: "0.84em",
    color: "var(--accent)",
    background: "var(--accent-tint)",
  },
  ".note-fault": { color: "var(--bad)", background: "var(--bad-tint)", fontWeight: "700" },
  ".note-invariant": { color: "var(--good)", background: "var(--good-tint)" },
});

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--keyword)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: [tags.number, tags.typeName], color: "var(--number)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  {
    tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className), tags.labelName],
    color: "var(--name)",
    fontWeight: "600",
  },
]);

export const THEME = [layout, syntaxHighlighting(colours)];
