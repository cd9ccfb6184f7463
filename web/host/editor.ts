// CodeMirror, behind the few calls that the app needs.
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect, StateField, type Text, Transaction } from "@codemirror/state";
import { Decoration, drawSelection, EditorView, keymap, lineNumbers, WidgetType } from "@codemirror/view";
import { LANGUAGES } from "./languages.js";
import { THEME } from "./theme.js";

/** Longer values would bury the code; the stepper shows them whole. */
const NOTE_LIMIT = 56;

/** Lines and columns count from 1. */
interface Underline {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  severity: "error" | "warning" | "note";
  message: string;
}

/** Tints a line by its `kind`, and writes `text` beside it. */
interface Note {
  line: number;
  kind: string;
  text: string;
}

class NoteWidget extends WidgetType {
  constructor(readonly note: Note) {
    super();
  }

  override eq({ note }: NoteWidget): boolean {
    return note.kind === this.note.kind && note.text === this.note.text;
  }

  toDOM(): HTMLElement {
    const { kind, text } = this.note;
    const textContent = kind === "invariant" || text.length <= NOTE_LIMIT ? text : `${text.slice(0, NOTE_LIMIT)}…`;
    return Object.assign(document.createElement("span"), { className: `note note-${kind}`, textContent, title: text });
  }
}

function decorate(doc: Text, note: Note) {
  if (note.line < 1 || note.line > doc.lines) return [];
  const { from, to } = doc.line(note.line);
  const tint = Decoration.line({ class: `line-${note.kind}` }).range(from);
  return note.text ? [tint, Decoration.widget({ widget: new NoteWidget(note), side: 1 }).range(to)] : [tint];
}

const setNotes = StateEffect.define<Note[]>();
const notes = StateField.define({
  create: () => Decoration.none,
  update(shown, { effects, docChanged, newDoc }) {
    const next = effects.find((effect) => effect.is(setNotes));
    const ranges = next?.value.flatMap((note: Note) => decorate(newDoc, note));
    return ranges ? Decoration.set(ranges, true) : docChanged ? Decoration.none : shown;
  },
  provide: (field) => EditorView.decorations.from(field),
});

const handlers = EditorView.domEventHandlers({
  // The app replaces the text with a dropped file, so CodeMirror must not also insert it.
  drop: (event) => Boolean(event.dataTransfer?.files.length),
  // Left to replace a selection, Chromium copies its colours as inline styles, which the page's policy forbids.
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

function offset(doc: Text, line: number, column: number): number {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return Math.min(from + Math.max(column - 1, 0), to);
}

export class Editor {
  readonly #view: EditorView;
  #isSetting = false;

  /** `changed` hears of the user's edits only. */
  constructor(
    host: HTMLElement,
    language: keyof typeof LANGUAGES,
    label: string,
    changed: (text: string) => void,
    moved: (line: number) => void,
  ) {
    // In a shadow root CodeMirror builds its style sheet by script, so the page needs no inline styles.
    const root = host.attachShadow({ mode: "open" });
    const extensions = [
      lineNumbers(),
      history(),
      drawSelection(),
      indentOnInput(),
      bracketMatching(),
      indentUnit.of("    "),
      keymap.of([...defaultKeymap, ...historyKeymap, ...(language === "python" ? [indentWithTab] : [])]),
      LANGUAGES[language],
      THEME,
      notes,
      handlers,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (this.#isSetting) return;
        if (docChanged) changed(state.doc.toString());
        if (selectionSet) moved(state.doc.lineAt(state.selection.main.head).number);
      }),
    ];
    this.#view = new EditorView({ root, parent: root, state: EditorState.create({ extensions }) });
  }

  /** Replaces the text, as one step that can be undone. */
  setText(text: string): void {
    const { state } = this.#view;
    if (state.doc.eq(state.toText(text))) return;
    this.#isSetting = true;
    this.#view.dispatch({
      changes: { from: 0, to: state.doc.length, insert: text },
      annotations: [isolateHistory.of("full"), Transaction.addToHistory.of(state.doc.length > 0)],
    });
    this.#isSetting = false;
  }

  annotate(marks: { underlines: Underline[]; notes: Note[] }): void {
    const { state } = this.#view;
    const diagnostics = marks.underlines.map(({ line, column, endLine, endColumn, severity, message }) => {
      const from = offset(state.doc, line, column);
      const to = Math.max(from, offset(state.doc, endLine, endColumn));
      return { from, to, message, severity: severity === "note" ? ("info" as const) : severity };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics), { effects: setNotes.of(marks.notes) });
  }

  destroy(): void {
    this.#view.destroy();
  }
}
