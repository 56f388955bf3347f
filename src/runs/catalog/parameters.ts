import { availableParallelism, freemem, totalmem } from 'node:os';
import { redact } from '../../core/secrets.js';
import type { Row } from '../../model/table.js';
import type { Settings } from '../../settings/settings.js';

/** `object_type`. */
const PACKAGE_PARAMETER = 30;
const SYSTEM_PARAMETER = 50;
/** Not one of SSIS's. `catalog.executions` shows these rows as columns of the same names. */
const MACHINE_FACT = 0;

/** A setting with every password in it masked. */
export function masked<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (_key, item) => (typeof item === 'string' ? redact(item) : item));
}

function typeOf(value: unknown): string {
  if (typeof value === 'number') return Number.isInteger(value) ? 'Int32' : 'Double';
  return typeof value === 'boolean' ? 'Boolean' : 'String';
}

/** The rows of `execution_parameter_values`, without their ids. A setting that holds a password has no value. */
export function parameterRows({ written, logging }: Settings): Row[] {
  // The target of a user's provider may be a token that no pattern recognizes, so its whole setting is withheld.
  const withTokens: string[] = logging.providers
    .filter(({ type, target }) => type === 'module' && target !== undefined)
    .map(({ name }) => (name === undefined ? 'log' : 'logging'));
  const row = (object_type: number, parameter_name: string, value: unknown): Row => {
    const text = (item: unknown): string => (typeof item === 'object' ? JSON.stringify(item) : String(item));
    const sensitive = withTokens.includes(parameter_name) || text(masked(value)) !== text(value);
    const parameter_value = sensitive ? null : text(value);
    return { object_type, parameter_data_type: typeOf(value), parameter_name, parameter_value, sensitive };
  };
  return [
    row(SYSTEM_PARAMETER, 'LOGGING_LEVEL', logging.level.code),
    ...Object.entries(written)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => row(PACKAGE_PARAMETER, name, value)),
    row(MACHINE_FACT, 'total_physical_memory_kb', Math.floor(totalmem() / 1024)),
    row(MACHINE_FACT, 'available_physical_memory_kb', Math.floor(freemem() / 1024)),
    row(MACHINE_FACT, 'cpu_count', availableParallelism()),
  ];
}
