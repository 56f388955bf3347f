// The status as Prometheus metrics. docs/reference/monitoring.md lists them.
import { GAP_KINDS, type Gap, hitsOf } from '../../health/gaps/gap.js';
import { countOf } from '../../health/gaps/gaps.js';
import type { Gauge } from '../../output/prometheus.js';
import { type Finding, isWaitingCount } from './findings.js';
import type { Status } from './status.js';

/** A value that is not known gives no sample. */
function gauge(name: string, help: string, value: number | boolean | undefined): Gauge {
  return { name: `moss_etl_${name}`, help, samples: value === undefined ? [] : [{ value: Number(value) }] };
}

function gaugeBy(label: string, name: string, help: string, values: [string, number][]): Gauge {
  return {
    name: `moss_etl_${name}`,
    help,
    samples: values.map(([key, value]) => ({ labels: { [label]: key }, value })),
  };
}

const seconds = (milliseconds: number | undefined): number | undefined => milliseconds && milliseconds / 1000;

/** Without a status, they say that it could not be found out, so that a collector does not go on serving good news. */
export function metricsOf(now: number, status?: Status, findings: Finding[] = []): Gauge[] {
  const always = [
    gauge(
      'up',
      'Whether the database, or the note of the load that holds it, could be read.',
      status !== undefined && status.unreadable === undefined,
    ),
    gauge('status_timestamp_seconds', 'When these metrics were written.', seconds(now)),
    gauge(
      'attention',
      'Whether status exits with other than 0.',
      !status || findings.some(({ attention }) => attention),
    ),
  ];
  if (!status) return always;
  const { standing, gaps } = status;
  const byKind = (measure: (some: Gap[]) => number): [string, number][] =>
    gaps ? Object.keys(GAP_KINDS).map((kind) => [kind, measure(gaps.filter((gap) => gap.kind === kind))]) : [];
  return [
    ...always,
    ...loadMetrics(status),
    gauge('complete', 'Whether the data has no gap.', gaps && gaps.length === 0),
    gaugeBy('kind', 'gaps', 'Files, rejections or days that are a gap.', byKind(countOf)),
    gaugeBy('kind', 'missing_hits', 'An estimate of the hits in the gaps, where there can be one.', byKind(hitsOf)),
    gaugeBy(
      'check',
      'waiting',
      'Files or rejections that wait for a person.',
      findings.filter(isWaitingCount).map(({ check, count = 0 }) => [check, count]),
    ),
    gaugeBy(
      'server',
      'new_hits_timestamp_seconds',
      'When a new hit of this server was last loaded.',
      standing.servers.flatMap(({ name, newHitsTime }) => (newHitsTime ? [[name ?? '', newHitsTime / 1000]] : [])),
    ),
    gauge(
      'silent',
      'Sources or servers for which --alert-after has run out.',
      findings.filter(({ check, attention }) => attention && (check === 'server' || check === 'source')).length,
    ),
  ];
}

function loadMetrics({ standing, lastLoad, running }: Status): Gauge[] {
  const start = running?.startTime ?? lastLoad?.start_time.getTime();
  const length = lastLoad?.end_time ? lastLoad.end_time.getTime() - lastLoad.start_time.getTime() : undefined;
  const progress = running?.progress;
  return [
    gauge(
      'last_run_failed',
      'Whether a load failed or was killed, and no later one has worked.',
      standing.failure !== undefined,
    ),
    gauge('last_run_start_timestamp_seconds', 'When the last load began.', seconds(start)),
    gauge('last_run_duration_seconds', 'How long the last load took.', seconds(length)),
    gauge('last_run_rows', 'Rows that the last load inserted.', lastLoad?.row_count),
    gauge('load_running', 'Whether a load is running.', running !== undefined || lastLoad?.status_name === 'running'),
    gauge(
      'load_progress_ratio',
      'The share of its bytes that the running load has read.',
      progress && (progress.totalBytes === 0 ? 1 : progress.bytes / progress.totalBytes),
    ),
    gauge(
      'load_progress_timestamp_seconds',
      'When the running load last made progress.',
      seconds(running?.progressTime),
    ),
  ];
}
