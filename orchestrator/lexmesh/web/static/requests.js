// Asking the server.

/** Return the response, or throw an error whose message can be shown. */
export async function request(path, options) {
  // From the origin, since a relative URL would keep a token that was typed into the address, and be refused.
  const response = await fetch(new URL(path, location.origin), options).catch((error) => {
    const isSilent = error instanceof TypeError || error.name === "TimeoutError";
    throw isSilent ? new Error("The server does not answer. Check that it still runs.") : error;
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({})); // A proxy's own errors are not JSON.
  throw new Error(body.error ?? `The server answered with status ${response.status}. Try again.`, { cause: response });
}
