import { DAY_MS, MINUTE_MS } from '../../shared/platform/clock.ts';
import type { RecordedCall } from '../aws/rig/aws-endpoint.ts';
import type { Deployment } from '../aws/rig/deployment.ts';
import type { Invocation } from '../aws/rig/lambdas.ts';
import type { AwsPlatform } from '../aws/rig/platform.ts';
import { CapacityMeter } from './capacity.ts';
import { sum, type Usage } from './prices.ts';

export const MONTH_MS = 30 * DAY_MS;

/** What cannot be counted without an account. */
const ASSUMED = {
  secondsPerInvocation: 0.1,
  accessLogBytesPerRequest: 150,
  pollSeconds: 20,
  fewestPollers: 2,
  mostPollers: 5,
  coldStartGbSeconds: 0.7,
};

const OTHER_CALLS: Record<string, Usage> = {
  // Sent, received and deleted, with no batching.
  SendMessage: { queueRequests: 3 },
  CreateSchedule: { scheduleFirings: 1, queueRequests: 3 },
  PutObject: { blobWrites: 1 },
  GetObject: { blobReads: 1 },
  HeadObject: { blobReads: 1 },
  DeleteObject: {},
  // The frame is counted as a message.
  PostToConnection: {},
};

const polling = (pollers: number): Usage => ({
  queueRequests: (pollers * MONTH_MS) / 1000 / ASSUMED.pollSeconds,
});

/** What the template costs a month before anything runs, with as few pollers as Lambda ever keeps. */
export function fixedUsage(deployment: Deployment): Usage {
  const pollers = deployment
    .all('Lambda::EventSourceMapping')
    .map(({ properties }) => polling(properties.ScalingConfig ? ASSUMED.mostPollers : ASSUMED.fewestPollers));
  const alarms = deployment.all('CloudWatch::Alarm').map(({ properties: { Metrics } }) => ({
    alarmMetrics: Metrics?.filter((one: any) => one.MetricStat).length ?? 1,
  }));
  return sum(...pollers, ...alarms, { secrets: deployment.all('SecretsManager::Secret').length });
}

/** What is added if Lambda never polls a queue less. */
export function sparePolling(deployment: Deployment): Usage {
  const uncapped = deployment
    .all('Lambda::EventSourceMapping')
    .filter(({ properties }) => !properties.ScalingConfig);
  return polling(uncapped.length * (ASSUMED.mostPollers - ASSUMED.fewestPollers));
}

/** If every invocation meets a cold start, and reads a secret. */
export function atWorst(usage: Usage): Usage {
  const { lambdaRequests = 0 } = usage;
  return {
    ...sum(usage, { lambdaGbSeconds: lambdaRequests * ASSUMED.coldStartGbSeconds }),
    secretReads: lambdaRequests,
  };
}

/** With `memoryMb=1024`, if an invocation took as long. */
export const withMoreMemory = (usage: Usage): Usage => ({
  ...usage,
  lambdaGbSeconds: (usage.lambdaRequests ?? 0) * ASSUMED.secondsPerInvocation,
});

/** Returns what gives the usage since it was last asked. */
export function billingOf(hub: AwsPlatform, { countsSecrets = false } = {}): () => Usage {
  const capacity = new CapacityMeter();
  function ofCall(call: RecordedCall): Usage {
    // An instance reads one every five minutes, so in a busy hub they follow the hours, not the work.
    if (call.action === 'GetSecretValue') return { secretReads: countsSecrets ? 1 : 0 };
    return call.service === 'dynamodb' ? capacity.usageOf(call) : OTHER_CALLS[call.action]!;
  }
  function ofSockets(): Usage {
    const { messages, openMs } = hub.sockets.meter;
    Object.assign(hub.sockets.meter, { messages: 0, openMs: 0 });
    return { socketMessages: messages, socketMinutes: openMs / MINUTE_MS };
  }
  function ofInvocation({ name, records }: Invocation): Usage {
    const httpRequests = records === 0 && name !== 'sweep' ? 1 : 0;
    return {
      httpRequests,
      scheduleFirings: name === 'sweep' ? 1 : 0,
      lambdaRequests: 1,
      lambdaGbSeconds:
        (hub.lambdas.resourceOf(name).properties.MemorySize / 1024) * ASSUMED.secondsPerInvocation,
      logGb: (httpRequests * ASSUMED.accessLogBytesPerRequest) / 2 ** 30,
    };
  }
  return () =>
    sum(
      ofSockets(),
      { logGb: Buffer.byteLength(hub.logs.splice(0).join('\n')) / 2 ** 30 },
      ...hub.endpoint.calls.splice(0).map(ofCall),
      ...hub.lambdas.invocations.splice(0).map(ofInvocation),
    );
}
