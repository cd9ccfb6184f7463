import { formatGateResult, gate } from "../gate/index.js";
import { ComplianceEngine, CompliancePolicy } from "../policy/index.js";
import { generateFeedback, repair } from "../repair.js";
import { formatResult, verify } from "../verify.js";

const INSTRUCTIONS = `Proviso checks Python against a contract. "verified" is a proof for every input of the declared \
types, and a counterexample has been run. "unknown" is neither: do not report it as a success. When a check fails, \
mend the code; do not weaken the contract to make it pass.`;

/** The tools get all of their input as arguments: they read no file, and reach no network. */
const annotations = { readOnlyHint: true, openWorldHint: false };

/** `isError` is for input that could not be checked. A counterexample is an answer. */
function answer(text: string, result: object, isError = false) {
  return { content: [{ type: "text" as const, text }], structuredContent: { ...result }, isError };
}

/** Serves until standard input ends. */
export async function serve(version: string): Promise<void> {
  // The bundle would hoist static imports, and every other command would wait for these.
  const [{ McpServer }, { StdioServerTransport }, { z }] = await Promise.all([
    import("@modelcontextprotocol/sdk/server/mcp.js"),
    import("@modelcontextprotocol/sdk/server/stdio.js"),
    import("zod"),
  ]);
  const table = z.record(z.string(), z.string());
  const clauses = (meaning: string) =>
    z
      .union([z.string(), z.array(z.string()), table])
      .optional()
      .describe(meaning);
  // Unknown keys pass through to the core, which refuses them by name. Dropping one would weaken the contract.
  const spec = z.looseObject({
    function: z.string().optional().describe("The function, Class.method or class; by default the last one defined"),
    requires: clauses("Preconditions: Python expressions over the parameters"),
    ensures: clauses("Postconditions: Python expressions, which may use result, old(e) and implies(a, b)"),
    invariant: clauses("Python expressions over self that hold before and after a method"),
    raises: clauses("Names of the exceptions that may be raised; any other is a failure"),
    helpers: clauses("Python functions for the clauses to call"),
    params: table.optional().describe('Types that the code does not annotate, such as {"xs": "list[int]"}'),
    state: table.optional().describe("Types of the fields of self, for a method outside its class"),
    testInputs: z.array(z.record(z.string(), z.unknown())).optional().describe("Inputs to try first, by parameter"),
  });
  const task = z.strictObject({
    code: z.string().describe("Python source, with type annotations"),
    spec: spec.optional().describe("The contract. Without one: the contract in the source, or else no crash"),
    timeoutMs: z.number().positive().optional().describe("The wall limit of one check; by default 10000"),
  });
  const server = new McpServer({ name: "proviso", version }, { instructions: INSTRUCTIONS });

  server.registerTool(
    "verify",
    {
      description: "Prove that Python code meets a contract, or get an input that breaks it, with the line at fault.",
      inputSchema: task,
      annotations,
    },
    async ({ code, spec, timeoutMs }, { signal }) => {
      const result = await verify(code, spec, { timeoutMs, signal });
      // A counterexample stands, even if there is no time to explain it.
      const feedback =
        result.counterexample && (await generateFeedback(code, result, spec, { timeoutMs, signal }).catch(() => {}));
      const text = [formatResult(result), feedback?.text].filter(Boolean).join("\n\n");
      return answer(text, result, result.status.endsWith("_error"));
    },
  );

  server.registerTool(
    "repair",
    {
      description: "Find small edits after which Python code is proved to meet its contract. No LLM is used.",
      inputSchema: task,
      annotations,
    },
    async ({ code, spec, timeoutMs }, { signal }) => {
      const result = await repair(code, spec, { timeoutMs, signal });
      const detail = result.status === "repaired" ? result.diff : formatResult(result.original);
      return answer(
        `${result.status}: ${result.message}\n\n${detail}`,
        result,
        result.original.status.endsWith("_error"),
      );
    },
  );

  server.registerTool(
    "gate",
    {
      description:
        "Judge any Python against a contract: full_pass, partial_pass or hard_reject. " +
        "Code that cannot be proved is tested on CPython, in a sandbox.",
      inputSchema: task.extend({ reference: z.string().optional().describe("Python that the code should agree with") }),
      annotations,
    },
    async (request, { signal }) => {
      const result = await gate({ ...request, signal });
      return answer(formatGateResult(result), result);
    },
  );

  server.registerTool(
    "policy_check",
    {
      description: "Check facts against a policy's rules, exactly: compliant, violated, undetermined or invalid_input.",
      inputSchema: z.strictObject({
        policy: z
          .string()
          .describe('JSON, a Bedrock definition, or rules such as "var amount: real\\nrule limit: amount <= 10000"'),
        facts: z.record(z.string(), z.unknown()).describe("Values by variable; a string of digits keeps them all"),
      }),
      annotations,
    },
    ({ policy, facts }) => {
      const verdict = new ComplianceEngine(CompliancePolicy.parse(policy)).check(facts).toJSON();
      return answer(JSON.stringify(verdict), verdict);
    },
  );

  await server.connect(new StdioServerTransport());
}
