import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { GENERATED } from './markdown';

type Alert = Record<'alert' | 'severity' | 'for' | 'threshold' | 'firesWhen' | 'advice', string>;

const INTRODUCTION = `# Alerts

${GENERATED} from the chart's rules. With \`monitoring.alerts.enabled\`, the [chart](deploy.md) gives them to
Prometheus. You can switch each one off, or change it:

\`\`\`yaml
monitoring:
  alerts:
    enabled: true
    # Where you have published this page. Each alert's runbook_url is this, with its name as the fragment.
    runbookUrl: https://wiki.example.org/svc-trust/alerts
    rules:
      SvcTrustSlowAnswers: { threshold: 0.5, for: 5m, severity: critical }
      SvcTrustDeadLetters: { runbookUrl: 'https://wiki.example.org/queues' }
      SvcTrustCertificateExpiring: { enabled: false }
\`\`\`

Without \`runbookUrl\`, the link is this page's path in the repository.`;

export function alertReference(): string {
  const alerts = parse(readFileSync('charts/svc-trust/files/alerts.yaml', 'utf8')) as Alert[];
  const sections = alerts.map(
    ({ alert, severity, for: time, threshold, firesWhen, advice }) =>
      `## ${alert}\n\n${advice}\n\nIt fires when ${firesWhen}. The threshold is ${threshold}, the wait is ${time}, and the severity is ${severity}.`,
  );
  return [INTRODUCTION, ...sections].join('\n\n');
}
