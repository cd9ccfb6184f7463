// The examples and lessons. The policies are the project's own sample files.
import dosing from "../../examples/policies/dosing.policy";
import expenses from "../../examples/policies/expenses.policy";
import lending from "../../examples/policies/lending.policy";
import { EXAMPLES } from "../content/examples.js";
import { FACTS } from "../content/facts.js";
import { GATE_EXAMPLES } from "../content/gates.js";
import { LESSONS } from "../content/lessons.js";

export function content(): object {
  const sample = (title: string, policy: string, facts: object) => ({
    title,
    policy,
    facts: `${JSON.stringify(facts, null, 2)}\n`,
  });
  const policies = [
    sample("Expenses", expenses, FACTS.expenses),
    sample("Lending", lending, FACTS.lending),
    sample("Dosing", dosing, FACTS.dosing),
  ];
  return { examples: EXAMPLES, gates: GATE_EXAMPLES, policies, lessons: LESSONS };
}
