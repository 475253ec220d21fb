/** Runs a task, and returns the exchanges that it had through fetch. `intercept` sees each request first. */
export async function recorded(task, intercept) {
  const [exchanges, { fetch }] = [[], globalThis];
  globalThis.fetch = async (url, init) => {
    const sent = new Request(url, init);
    const request = {
      url: sent.url,
      method: sent.method,
      headers: Object.fromEntries(sent.headers),
      body: await sent.text(),
    };
    await intercept?.(request);
    const answer = await fetch(url, init);
    const mediaType = answer.headers.get('content-type')?.split(';')[0];
    exchanges.push({ request, status: answer.status, mediaType, text: await answer.clone().text() });
    return answer;
  };
  try {
    await task();
    return exchanges;
  } finally {
    globalThis.fetch = fetch;
  }
}
