import { PortalVisitor, publishDid } from '@svc-trust/testing';

const shown = ({ text }, id) => new RegExp(`id="${id}" ?>([^<]+)<`).exec(text)[1];

/** A request for each of the portal's routes, by an operator who is also a partner's admin. */
export async function portalRequests(portal, routes, registry) {
  const visitor = await PortalVisitor.signedIn(portal.url, 'operator');
  const fields = {
    name: 'Club',
    contact_email: 'it@example.org',
    identifier: 'identifier',
    role: 'admin',
    language: 'de',
    name_de: 'Verein',
    reason: 'No',
    vct: 'demo-id-v1',
  };
  const partner = shown(await visitor.post('/register', fields), 'partner-id');
  const token = shown(await visitor.post(`/partners/${partner}/applications`, fields), 'access_token');
  fields.did = (await publishDid(registry, partner, token)).did;
  fields.code = shown(await visitor.post(`/partners/${partner}/invitations`, fields), 'code');
  await visitor.post(`/partners/${partner}/trust`, fields);

  const pages = await Promise.all(
    [
      `/partners/${partner}/applications`,
      `/partners/${partner}/members`,
      `/partners/${partner}/entries`,
      '/operator',
    ].map((path) => visitor.get(path)),
  );
  const idAfter = (noun) =>
    new RegExp(`/${noun}/([\\w-]{20,})`).exec(pages.map(({ text }) => text).join())?.[1] ?? partner;
  const { cookie } = visitor;
  const form = new URLSearchParams({ ...fields, csrf_token: visitor.csrfToken }).toString();
  // What ends the session or the membership comes last, so that the other requests get past the guards.
  const isFinal = (route) => /sign-out|remove$|:partner\/delete/.test(route);
  return [...routes.filter((route) => !isFinal(route)), ...routes.filter(isFinal).reverse()].map((route) => {
    const [method, pattern] = route.split(' ');
    const path = pattern
      .replace(':partner', partner)
      .replace(/(\w+)\/:id/, (_, noun) => `${noun}/${idAfter(noun === 'directory' ? 'requests' : noun)}`);
    return {
      url: `${portal.url}${path}${method === 'GET' ? '?q=a&page=0&next=%2F&done=a&code=a&state=a' : ''}`,
      method,
      headers: { cookie, 'content-type': 'application/x-www-form-urlencoded' },
      body: method === 'POST' ? form : '',
    };
  });
}
