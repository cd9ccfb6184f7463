// Proviso in a page, with no server and no configuration: run `npx vite` in this folder.
import { formatResult, verify } from "proviso";

const [form, button, output] = ["form", "button", "output"].map((tag) => document.querySelector(tag));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { code, requires, ensures } = Object.fromEntries(new FormData(form));
  const onSolverProgress = (fraction) => {
    output.textContent = `Loading Z3: ${Math.round(100 * fraction)}%`;
  };
  output.textContent = "Checking…";
  output.textContent = formatResult(await verify(code, { requires, ensures }, { onSolverProgress }));
});
button.disabled = false;
