// Syntax colouring. It only colours: the core reads every language itself.
import { pythonLanguage } from "@codemirror/lang-python";
import { StreamLanguage } from "@codemirror/language";

/** A language whose tokens are the first of `rules` to match. */
function fromRules(rules: Record<string, RegExp>): StreamLanguage<unknown> {
  return StreamLanguage.define({
    token(stream) {
      const found = Object.entries(rules).find(([, pattern]) => stream.match(pattern));
      if (!found && !stream.match(/^\w+/)) stream.next();
      return found?.[0] ?? null;
    },
  });
}

const comment = /^#.*/;
const string = /^("(\\.|[^"\\])*"|'[^']*')/;
const number = /^\d[\d_.]*/;

export const LANGUAGES = {
  python: pythonLanguage,
  contract: fromRules({ comment, keyword: /^\[\w+\]\s*$/, labelName: /^[\w.]+(?=\s*=\s*["'[{])/, string, number }),
  json: fromRules({ labelName: /^"(\\.|[^"\\])*"(?=\s*:)/, string, number, keyword: /^(true|false|null)\b/ }),
  policy: fromRules({
    comment,
    keyword: /^(policy|version|var|rule|enum|if|then|else|and|or|not|implies|iff|in|true|false)\b/,
    typeName: /^(bool|int|real)\b/,
    labelName: /^[\w.]+(?=\s*(".*"\s*)?:)/,
    string,
    number,
  }),
};
