import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { describeWith, runProgram, scratchFile } from '@svc-trust/testing';
import { render } from './render';

const requests = (labels) => `svc_http_request_duration_seconds_count{${labels}}`;
const bucket = (le) => `svc_http_request_duration_seconds_bucket{le="${le}"}`;
const results = (result) => `svc_verifications_completed_total{result="${result}"}`;
const [RISING, FLAT] = ['0+60x80', '0x80'];
const gauge = (series, sick, healthy) => [{ [series]: `${sick}x80` }, { [series]: `${healthy}x80` }];

// For each alert, series under which it must fire, and series under which it must not.
const CASES = {
  SvcTrustNoMetrics: [{}, { 'up{}': '1x80' }],
  SvcTrustServiceDown: [{ 'up{pod="a"}': FLAT }, { 'up{pod="a"}': FLAT, 'up{pod="b"}': '1x80' }],
  SvcTrustDependencyDown: gauge('svc_dependency_up{dependency="redis"}', 0, 1),
  SvcTrustServerErrors: [503, 400].map((status) => ({
    [requests(`status="${status}"`)]: RISING,
    [requests('status="200"')]: RISING,
  })),
  SvcTrustOverloaded: [RISING, FLAT].map((shed) => ({ 'svc_http_requests_shed_total{}': shed })),
  SvcTrustSlowAnswers: [FLAT, RISING].map((quick) => ({
    [bucket(1)]: quick,
    [bucket(5)]: RISING,
    [bucket('+Inf')]: RISING,
  })),
  SvcTrustIssuersUnreadable: ['unresolvable_status_list', 'credential_revoked'].map((result) => ({
    [results(result)]: RISING,
  })),
  SvcTrustStatusChangeUnpublished: gauge('svc_status_changes_oldest_age_seconds{}', 90, 2),
  SvcTrustStatusListsNearlyFull: [10, 50_000].map((left) => ({
    'svc_status_list_entries_left{service="issuer", list="old"}': FLAT,
    'svc_status_list_entries_left{service="issuer", list="new"}': `${left}x80`,
  })),
  SvcTrustEventsUnpublished: gauge('svc_outbox_oldest_age_seconds{}', 300, 1),
  SvcTrustEventsUnreceipted: gauge('svc_events_unreceipted_oldest_age_seconds{}', 900, 5),
  SvcTrustEventsQueued: gauge('svc_events_queued{}', 5000, 10),
  SvcTrustDeadLetters: gauge('svc_events_dead_letters{}', 1, 0),
  SvcTrustWebhooksDelayed: gauge('svc_webhook_oldest_pending_age_seconds{}', 1000, 30),
  SvcTrustTrustedListStale: gauge('svc_trusted_list_stale{list="eu"}', 1, 0),
  SvcTrustTrustedListUnreadable: gauge('svc_trusted_list_refresh_failing{list="eu"}', 1, 0),
  SvcTrustCertificateExpiring: gauge('svc_certificate_days_left{service="verifier-oid4vp"}', 20, 200),
};

describeWith('helm', 'promtool')('monitoring', () => {
  let rules, panels;
  beforeAll(() => {
    const chart = render('production');
    rules = chart.all('PrometheusRule')[0].spec;
    panels = JSON.parse(chart.one('ConfigMap', 'dashboard').data['svc-trust.json']).panels;
  });

  test('each alert is tested here, and explained in the docs', () => {
    expect(rules.groups[0].rules.map(({ alert }) => alert)).toEqual(Object.keys(CASES));
    for (const alert of Object.keys(CASES))
      expect(readFileSync('docs/alerts.md', 'utf8')).toContain(`# ${alert}\n`);
  });

  test('each alert has a switch, a threshold and a runbook', () => {
    const rulesWith = (alerts) =>
      render('production', { monitoring: { alerts } }).all('PrometheusRule')[0].spec.groups[0].rules;
    const each = (rule) => ({ rules: Object.fromEntries(Object.keys(CASES).map((alert) => [alert, rule])) });
    expect(rulesWith(each({ threshold: 12345678 })).filter(({ expr }) => !expr.includes('12345678'))).toEqual(
      [],
    );
    expect(rulesWith(each({ enabled: false }))).toEqual([]);
    const [first, second] = rulesWith({
      runbookUrl: 'https://wiki.example/alerts',
      rules: {
        SvcTrustServiceDown: { threshold: 0, severity: 'page', runbookUrl: 'https://wiki.example/down' },
      },
    });
    expect(first.annotations.runbook_url).toBe('https://wiki.example/alerts#svctrustnometrics');
    expect(second).toMatchObject({
      expr: expect.stringMatching(/ 0$/),
      labels: { severity: 'page' },
      annotations: { runbook_url: 'https://wiki.example/down' },
    });
    expect(() => rulesWith({ rules: { SvcTrustMisspelt: {} } })).toThrow(/SvcTrustMisspelt/);
  });

  test.each(Object.entries(CASES))('%s fires when it should, and only then', (alert, [sick, healthy]) => {
    const scenario = (series, value) => ({
      interval: '1m',
      input_series: Object.entries(series).map(([name, values]) => ({
        series: name.replace('{', '{namespace="trust", job="svc", '),
        values,
      })),
      promql_expr_test: [
        {
          expr: `count(ALERTS{alertname="${alert}", alertstate="firing"}) or vector(0)`,
          eval_time: '70m',
          exp_samples: [{ labels: '{}', value }],
        },
      ],
    });
    const file = scratchFile({
      rule_files: [scratchFile(rules)],
      tests: [scenario(sick, 1), scenario(healthy, 0)],
    });
    expect(runProgram('promtool', ['test', 'rules', file])).toMatchObject({ status: 0, stderr: '' });
  });

  test("the rules and the dashboard's queries pass promtool, and name only metrics that the services have", () => {
    const queries = panels.map(({ targets }, index) => ({
      record: `panel${index}`,
      expr: targets[0].expr.replace('$__rate_interval', '5m'),
    }));
    const all = { groups: [...rules.groups, { name: 'dashboard', rules: queries }] };
    expect(runProgram('promtool', ['check', 'rules', '--lint-fatal', scratchFile(all)])).toMatchObject({
      status: 0,
    });
    const code = ['issuer', 'verifier-oid4vp', 'webhook-dispatcher']
      .map((name) => readFileSync(`dist/${name}.js`, 'utf8'))
      .join();
    const metrics = JSON.stringify(all)
      .match(/svc_\w+/g)
      .map((name) => name.replace(/_(count|bucket)$/, ''));
    expect(metrics.filter((name) => !code.includes(`"${name}"`))).toEqual([]);
  });
});
