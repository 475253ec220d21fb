import { webhookSecret, webhookUrl } from '@svc-trust/events';
import { managementRule, managementSettings } from '@svc-trust/http';
import {
  commonSettings,
  defaulted,
  defineSettings,
  optional,
  parse,
  required,
  secret,
  type ValuesOf,
} from '@svc-trust/settings';

const settings = {
  ...commonSettings,
  ...managementSettings,
  AMQP_URL: secret(
    required(parse.url('amqp', 'amqps'), 'The RabbitMQ URL, such as amqp://user:password@host:5672.'),
  ),
  WEBHOOK_CALLBACK_URI: optional(
    webhookUrl('use WEBHOOK_API_KEY_HEADER'),
    'A URL that gets verification.completed and credential.status_changed. It is trusted: it may be private or plain http.',
  ),
  WEBHOOK_SECRET: secret(
    optional(
      parse.list(webhookSecret),
      'Signs deliveries to WEBHOOK_CALLBACK_URI: whsec_ and the output of `openssl rand -base64 32`. Give two, with a comma, to rotate it.',
    ),
  ),
  WEBHOOK_API_KEY_HEADER: optional(
    parse.headerName,
    'A header to add to deliveries to WEBHOOK_CALLBACK_URI.',
  ),
  WEBHOOK_API_KEY_VALUE: secret(
    optional(parse.matching(/^[ -~]+$/, 'printable ASCII'), "That header's value."),
  ),
  WEBHOOK_ALLOWED_HOSTS: optional(
    parse.list(parse.host),
    'Hosts of registered endpoints that may be private or plain http.',
  ),
  WEBHOOK_TIMEOUT_SEC: defaulted(
    parse.integer(1, 60),
    '5',
    'How long an endpoint may take to answer an attempt.',
  ),
  WEBHOOK_RETRY_PERIOD_SEC: defaulted(
    parse.integer(1),
    '259200',
    'How long a delivery is tried before it has failed.',
  ),
  WEBHOOK_RETENTION_SEC: defaulted(
    parse.integer(1),
    '1209600',
    'How long a finished delivery can be listed and replayed.',
  ),
};

const NEEDS = [
  ['WEBHOOK_CALLBACK_URI', 'WEBHOOK_SECRET'],
  ['WEBHOOK_API_KEY_HEADER', 'WEBHOOK_API_KEY_VALUE'],
  ['WEBHOOK_API_KEY_VALUE', 'WEBHOOK_API_KEY_HEADER'],
] as const;

export const schema = defineSettings(settings, [
  managementRule,
  (_values, isGiven) =>
    NEEDS.filter(([given, needed]) => isGiven(given) && !isGiven(needed)).map(([given, needed]) => ({
      detail: `${needed}: not set, but ${given} is`,
      remedy: settings[needed].help,
    })),
]);

export type Config = ValuesOf<typeof settings>;
