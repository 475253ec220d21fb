import { setTimeout as sleep } from 'node:timers/promises';
import { type Identity, type Membership, publishIdentity, registerPartner, send } from '@svc-trust/client';
import { type MethodVersion, TDW, WEBVH } from '@svc-trust/did';
import { FormatError, messageOf } from '@svc-trust/encoding';
import { defineSettings, loadSettings, optional, parse, secret } from '@svc-trust/settings';
import { Argument, Command, Option } from 'commander';
import { examples, jsonOption, note, parsedBy, reporting } from '../../terminal';
import type { Destination } from './destination';
import { envFileDestination } from './env-file';
import { checkResolves, refuseSecondDid } from './guards';
import { readOwnerRecord, writeOwnerRecord } from './owner-record';
import { type RoleName, ROLES } from './roles';
import { secretDestination } from './secret';

interface Options {
  registryUrl: string;
  serviceRegistryUrl?: string;
  name?: string;
  contactEmail?: string;
  externalUrl?: string;
  method: MethodVersion;
  out?: string;
  secret?: string;
  namespace?: string;
  wait: number;
  once?: boolean;
  replaces?: string[];
}

interface Outcome {
  did: string;
  outcome: 'created' | 'restored' | 'unchanged';
  settings: string;
  owner: string;
}

// Secrets come from the environment, because arguments show in the process list.
const access = defineSettings({
  OPERATOR_TOKEN: secret(optional(parse.list(parse.bearerSecret), "The registry's operator token.")),
  SVC_PARTNER_ID: optional(parse.text, "A registered partner's id."),
  SVC_CUSTOMER_KEY: secret(optional(parse.text, 'The customer key of one of its applications.')),
  SVC_CUSTOMER_SECRET: secret(optional(parse.text, "That application's customer secret.")),
});

/** Checks what was given at once, and returns the step that needs the registry. */
function planMembership(options: Options, where: string): () => Promise<Membership> {
  const { registryUrl, name, contactEmail, once, replaces = [] } = options;
  const given = loadSettings(access, process.env);
  const { SVC_PARTNER_ID: partnerId, SVC_CUSTOMER_KEY: key, SVC_CUSTOMER_SECRET: customerSecret } = given;
  if (partnerId && key && customerSecret)
    return () =>
      Promise.resolve({ partnerId, application: { customer_key: key, customer_secret: customerSecret } });
  const [operatorToken] = given.OPERATOR_TOKEN ?? [];
  if (!operatorToken || key || customerSecret) {
    throw new FormatError(
      'set OPERATOR_TOKEN to register a new partner, or all of SVC_PARTNER_ID, SVC_CUSTOMER_KEY and SVC_CUSTOMER_SECRET to act as a registered one',
    );
  }
  if (!name || !contactEmail) throw new FormatError('a new partner needs --name and --contact-email');
  return async () => {
    if (once) await refuseSecondDid({ registryUrl, operatorToken, name, replaces }, where);
    return registerPartner({ registryUrl, operatorToken, name, contactEmail });
  };
}

async function awaitRegistry({ registryUrl, wait }: Options): Promise<void> {
  for (const deadline = Date.now() + wait * 1000; Date.now() < deadline;) {
    const answer = await send(`${registryUrl}/oauth/token`, { signal: AbortSignal.timeout(3000) }).catch(
      messageOf,
    );
    if (typeof answer !== 'string' && answer.status < 500) return;
    note(`Waiting for the registry: ${typeof answer === 'string' ? answer : `HTTP ${answer.status}`}`);
    await sleep(1000);
  }
}

function openDestination({ out, secret: name, namespace }: Options): Promise<Destination> {
  if (out) return envFileDestination(out);
  if (name) return secretDestination(name, namespace);
  throw new FormatError('say where the settings go, with --out <env file> or --secret <name>');
}

async function createIdentity(options: Options, where: string): Promise<Identity> {
  const join = planMembership(options, where);
  await awaitRegistry(options);
  return publishIdentity(options.registryUrl, await join(), options.method);
}

async function onboard(role: RoleName, options: Options): Promise<Outcome> {
  const { settings, owner } = await openDestination(options);
  const places = { settings: settings.description, owner: owner.description };
  const { didSetting, settingsOf } = ROLES[role];

  const present = await settings.read();
  if (present) {
    const did = present[didSetting];
    if (!did)
      throw new FormatError(
        `${settings.description} is there, but has no ${didSetting}. Choose another name`,
      );
    await awaitRegistry(options);
    await checkResolves(did, settings.description, options.wait);
    return { did, outcome: 'unchanged', ...places };
  }
  // The owner's keys are written first, so a run that was cut short is finished with the same DID.
  const kept = await owner.read();
  const identity = kept
    ? readOwnerRecord(role, kept, owner.description)
    : await createIdentity(options, settings.description);
  if (!kept) await owner.create(writeOwnerRecord(role, identity));
  await settings.create(
    settingsOf(identity, options.serviceRegistryUrl ?? options.registryUrl, options.externalUrl),
  );
  return { did: identity.did, outcome: kept ? 'restored' : 'created', ...places };
}

function describe({ did, outcome, settings, owner }: Outcome): string {
  if (outcome === 'unchanged')
    return `${did}\nNothing changed: it resolves, and the settings are in ${settings} already.`;
  return `${did}\nThe settings are in ${settings}. The keys that control the DID are in ${owner}: move them offline.`;
}

export function onboardCommand(): Command {
  return new Command('onboard')
    .description('register a partner, make keys, publish their DID, and write the settings that use them')
    .addArgument(new Argument('<role>').choices(Object.keys(ROLES)))
    .requiredOption('--registry-url <url>', "the base of the registry's APIs", parsedBy(parse.baseUrl))
    .option(
      '--service-registry-url <url>',
      'that base as the service reaches it, if it is another',
      parsedBy(parse.baseUrl),
    )
    .option('--name <name>', "a new partner's name, which never changes")
    .option('--contact-email <address>', "a new partner's contact")
    .option('--external-url <url>', 'the EXTERNAL_URL of an issuer or verifier', parsedBy(parse.baseUrl))
    .addOption(new Option('--method <method>', 'the DID method').choices([TDW, WEBVH]).default(TDW))
    .addOption(new Option('--out <file>', 'write an env file').conflicts(['secret', 'namespace']))
    .option('--secret <name>', 'write a Kubernetes Secret')
    .option('--namespace <namespace>', "the Secret's namespace, if not the current one")
    .option('--wait <seconds>', 'wait this long for the registry to come up', parsedBy(parse.integer(0)), 0)
    .option('--once', 'make no DID if a partner of this --name has one')
    .option(
      '--replaces <did>',
      'with --once: a DID that is given up (repeatable)',
      (did, others?: string[]) => [...(others ?? []), did],
    )
    .addOption(jsonOption())
    .addHelpText(
      'after',
      '\nWith OPERATOR_TOKEN in the environment, a new partner is registered. A registered one gives SVC_PARTNER_ID,\n' +
        'SVC_CUSTOMER_KEY and SVC_CUSTOMER_SECRET instead. Settings that exist are never replaced.\n' +
        examples(
          'svc-trust onboard issuer --registry-url http://localhost:8410 --name "Boat Club" --contact-email it@example.org --out issuer.env',
          'svc-trust onboard verifier --registry-url https://registry.example.org --secret svc-trust-verifier',
        ),
    )
    .action(reporting(onboard, describe));
}
