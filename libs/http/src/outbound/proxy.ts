import { type CommonValues, unbracketed } from '@svc-trust/settings';
import ipaddr from 'ipaddr.js';
import { portOf } from './policies';

export type ProxySettings = Partial<
  Pick<CommonValues, 'HTTPS_PROXY' | 'HTTP_PROXY' | 'NO_PROXY' | 'https_proxy' | 'http_proxy' | 'no_proxy'>
>;

/** The forward proxies of a network. undici can read these settings too, but does not tell which way it chose. */
export class Proxies {
  private readonly byProtocol: Partial<Record<string, string>>;
  private readonly exemptions: string[];

  constructor(settings: ProxySettings) {
    this.byProtocol = {
      'https:': settings.HTTPS_PROXY ?? settings.https_proxy,
      'http:': settings.HTTP_PROXY ?? settings.http_proxy,
    };
    // Both spellings count, because the launcher and the chart write one of them.
    this.exemptions = [...(settings.NO_PROXY ?? []), ...(settings.no_proxy ?? [])];
  }

  /** Undefined for a direct connection. */
  proxyFor(url: URL): string | undefined {
    const proxy = this.byProtocol[url.protocol];
    return proxy && !this.exemptions.some((entry) => isExempt(url, entry)) ? proxy : undefined;
  }

  /** For the log. Undefined without a proxy. */
  describe(): { https: string | undefined; http: string | undefined; except: string[] } | undefined {
    const [https, http] = ['https:', 'http:'].map((protocol) => {
      const proxy = this.byProtocol[protocol];
      return proxy && proxyName(proxy);
    });
    return (https ?? http) ? { https, http, except: this.exemptions } : undefined;
  }
}

/** Without its user and password. */
export const proxyName = (proxy: string): string => new URL(proxy).host;

function isExempt(url: URL, entry: string): boolean {
  if (entry === '*') return true;
  const host = unbracketed(url.hostname);
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, name = entry, port] = ipaddr.isValid(entry) ? [] : (/^(.*):(\d+)$/.exec(entry) ?? []);
  const domain = unbracketed(name).replace(/^\*?\./, '');
  return (host === domain || host.endsWith(`.${domain}`)) && (port === undefined || port === portOf(url));
}
