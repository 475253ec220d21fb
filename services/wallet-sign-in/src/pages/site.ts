import { type Html, html } from '@svc-trust/http';
import { inCurrentLanguage, Site } from '@svc-trust/web';
import SCRIPT from 'script:../../page/main.ts';
import type { Config } from '../config';
import type { Client } from '../config-file/clients';
import type { Visit } from '../visits/visit';
import STYLES from './sign-in.css';

/** It sets no form-action, which browsers apply to a site's own redirects too, and no opener policy, for pop-ups. */
export const signInSite = (settings: Config): Site =>
  new Site({
    origin: settings.EXTERNAL_URL,
    name: settings.SIGN_IN_NAME,
    logo: settings.SIGN_IN_LOGO_FILE,
    color: settings.SIGN_IN_COLOR,
    styles: STYLES,
    script: SCRIPT,
  });

export const siteName = ({ name }: Client): string => inCurrentLanguage(name);

export const goBackButton = ({ path }: Visit, label: string, { isOutage = false } = {}): Html =>
  html`<form method="post" action="${path}/back">
    <button class="quiet" ${isOutage && html`name="unavailable" value="true"`}>${label}</button>
  </form>`;
