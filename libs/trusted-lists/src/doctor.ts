import { isoSeconds } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { type DoctorContext, type Finding, runCheck } from '@svc-trust/service';
import { type ListSource, TrustedList } from '@svc-trust/trust';
import { openArchive } from './archive';
import { download } from './download';

const REMEDY =
  "Check the list's url or file, its format, and its signer's certificate in the file that names it. If they are right, ask its publisher.";

export function checkTrustedLists(
  context: DoctorContext,
  owner: string,
  sources: readonly ListSource[] = [],
): Promise<Finding[]> {
  return Promise.all(sources.map((source) => checkList(source, owner, context)));
}

function checkList(source: ListSource, owner: string, { db, fetch }: DoctorContext): Promise<Finding> {
  return runCheck(`Trusted list ${quote(source.name)}`, REMEDY, async () => {
    const stored = db && (await openArchive(db, owner, source));
    const list = new TrustedList(source, {
      download: () => download(source, fetch),
      // The doctor changes nothing.
      archive: { newest: async () => stored?.newest(), keep: () => Promise.resolve() },
      now: () => new Date(),
      refreshMs: 0,
    });
    await list.refresh();
    const until = isoSeconds(list.usableUntil);
    if (list.fault)
      throw new Error(
        `${list.fault}; ${list.isUsable ? `the stored copy is used until ${until}` : 'it is stale, and trusts nobody'}`,
      );
    if (list.anchors.length === 0) throw new Error('it has no active issuer of these service_types');
    return [
      `it names ${list.anchors.length} certificates, and is current until ${until}`,
      ...list.skipped,
    ].join('; left out: ');
  });
}
