async function request(route, options) {
  // fetch refuses an address with a password in it, as the page's own may have.
  const address = new URL(`api/${route}`, location.origin + location.pathname);
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer. Is `kgengine serve` still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(detail);
}

export const get = async (route, parameters = {}, signal) =>
  (await request(`${route}?${new URLSearchParams(parameters)}`, { signal })).json();

export const send = (route, body, signal) =>
  request(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });

export const post = async (...given) => (await send(...given)).json();
