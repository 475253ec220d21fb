import { quote } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import type { ClaimDescription, Display } from './claim-descriptions';
import type { ConfigurationInFile } from './metadata-file';
import { reviewDisplay } from './review-members';

/** The descriptions of all three places, in the 1.0 form. A claim is mandatory if any of them says so. */
export function mergeClaims(given: ConfigurationInFile, warnings: Warnings): ClaimDescription[] | undefined {
  const {
    credential_metadata: metadata,
    claims: older = [],
    credential_definition: definition,
    order = [],
  } = given;
  const all = [...(metadata?.claims ?? []), ...older, ...(definition?.credentialSubject ?? [])];
  const byPath = new Map<string, ClaimDescription>();
  const unchecked = new Set<string>();
  for (const description of all) {
    const { path, mandatory, display, ...others } = description;
    for (const name of Object.keys(others)) unchecked.add(name);
    reviewDisplay(display, warnings.at('claims', path.join('.'), 'display'));
    const first = byPath.get(JSON.stringify(path));
    byPath.set(JSON.stringify(path), {
      ...(first ?? (metadata?.claims?.includes(description) ? description : { path })),
      mandatory: first?.mandatory === true ? true : (mandatory ?? first?.mandatory),
      display: mergeLabels(first?.display, display),
    });
  }
  if (unchecked.size > 0)
    warnings
      .at('claims')
      .add(`${quote([...unchecked])} in their descriptions has no effect; offers are not checked against it`);
  const undescribed = order.filter((name) => !all.some(({ path }) => path[0] === name));
  if (undescribed.length > 0) warnings.at('order').add(`no claim is described as ${quote(undescribed)}`);
  // In 1.0 the list's own order is the one to show.
  const rank = ({ path: [name] }: ClaimDescription): number =>
    order.includes(String(name)) ? order.indexOf(String(name)) : order.length;
  return all.length > 0 ? [...byPath.values()].sort((one, other) => rank(one) - rank(other)) : undefined;
}

function mergeLabels(first: Display | undefined, second: Display | undefined): Display | undefined {
  const further = second?.filter(({ locale }) => !first?.some((label) => label.locale === locale));
  return first ? [...first, ...(further ?? [])] : further;
}
