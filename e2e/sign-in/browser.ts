/** A cookie jar that runs no script. */
export class Browser {
  cookies = new Map();

  /** Each request goes to the next of the replicas. */
  constructor(url, replicas = [{ url }]) {
    Object.assign(this, { url, replicas });
  }

  /** Follows redirects, until one leads to the site. */
  async go(target, form) {
    const url = new URL(target, this.url);
    if (url.origin !== this.url) return { site: url };
    this.replicas.push(this.replicas.shift());
    const response = await fetch(this.replicas[0].url + url.pathname + url.search, {
      ...(form && { method: 'POST', body: new URLSearchParams(form) }),
      headers: { accept: 'text/html', cookie: [...this.cookies].map((pair) => pair.join('=')).join('; ') },
      redirect: 'manual',
    });
    for (const line of response.headers.getSetCookie()) this.cookies.set(...line.split(';')[0].split('='));
    const text = (await response.text())
      .replace(/\s+/g, ' ')
      .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
    if (response.headers.has('location')) return this.go(response.headers.get('location'));
    const [link, qrCode] = [/id="same-device"[^>]*href="([^"]+)"/, /id="deeplink" ?>([^<]+)</].map(
      (pattern) => pattern.exec(text)?.[1],
    );
    return { status: response.status, path: url.pathname, text, link, qrCode };
  }
}
