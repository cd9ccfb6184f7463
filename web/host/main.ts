// Starts the Leptos app, or says why it cannot start.
const splash = document.getElementById("splash");
try {
  const [app, bytes] = await Promise.all([
    import("../generated/web.js"),
    fetch(new URL("web.wasm", import.meta.url)).then((response) => response.arrayBuffer()),
  ]);
  await app.default({ module_or_path: bytes });
  splash?.remove();
} catch (error) {
  splash?.replaceChildren(`Proviso could not start (${error}). It needs a current browser. Reload to try again.`);
}

export {};
