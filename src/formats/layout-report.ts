import type { ByteSource } from '../model/byte-source.js';
import type { LayoutReport } from '../model/log-format.js';
import type { TextCodec } from '../model/text-codec.js';
import { identify } from './formats.js';
import { IIS } from './iis/format.js';
import { layoutReport as iisReport } from './iis/layout-report.js';
import { layoutReport as wssReport } from './wss/layout-report.js';

/** How a file is decoded. For one that is no log at all, it says why it is no usage log. */
export async function layoutReport(file: ByteSource, codec: TextCodec): Promise<LayoutReport> {
  const identity = await identify(file);
  return identity.kind === 'log' && identity.format === IIS ? iisReport(file, identity.layout) : wssReport(file, codec);
}
