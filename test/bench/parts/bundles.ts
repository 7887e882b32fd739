import type { Bench } from '../support/bench.ts';
import { count, ms } from '../support/report.ts';

export async function bundles(bench: Bench) {
  // It brings the CDK and the AWS rig, which no other part should have in its process.
  const { measureBundleLoads } = await import('../../cost/bundle-load.ts');
  for await (const { name, request, cpuMs, warmCpuMs, bytes } of measureBundleLoads(bench.isQuick ? 2 : 7))
    if (warmCpuMs) bench.report.row(`Serving ${request} from a warm ${name}`, `${ms(warmCpuMs)} of CPU`);
    else
      bench.report.row(
        `Loading ${name}${request ? ` and serving ${request}` : ''} (${count(bytes / 1000)} KB)`,
        `${ms(cpuMs)} of CPU`,
      );
}
