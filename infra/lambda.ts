import { join } from 'node:path';
import { Duration, RemovalPolicy, Stage } from 'aws-cdk-lib';
import { type PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import {
  Architecture,
  type CfnFunction,
  Code,
  Function as LambdaFunction,
  LoggingFormat,
  RecursiveLoop,
  Runtime,
  SystemLogLevel,
} from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { LAMBDAS, type Lambda } from '../functions/lambdas.ts';
import { WORKERS } from '../shared/platform/nudges.ts';
import { unpackBundle } from './bundles.ts';
import { WORKER_TIMEOUT } from './nudging.ts';
import type { MailroomProps } from './props.ts';

/** Under the HTTP API's 30 s, and under the sweep's minute. */
const SHORT_TIMEOUT = Duration.seconds(28);
/**
 * A function gets a whole core at 1,769 MB, so more memory shortens work at the same price, and only makes waiting
 * dearer. `api` serves most requests, which mostly wait for the store. The next two are rare, and so often start
 * cold, and checks carry attachments. docs/cost.md has the measurements.
 */
const MEMORY_MB: Record<Lambda, number> = {
  api: 512,
  console: 1024,
  'webhook-ingest': 1024,
  'scheduled-check': 1024,
  'push-connect': 512,
  'remind-timer': 512,
  'ack-handler': 512,
  deliver: 512,
  sweep: 256,
};

export interface LambdaSetup extends Pick<MailroomProps, 'memoryMb' | 'logRetentionDays'> {
  bundlesFolder: string;
  environment: Record<string, string>;
  permissions: PolicyStatement[];
}

const isWorker = (name: Lambda): boolean => WORKERS.some((worker) => worker === name);

export function createLogGroup(scope: Construct, id: string, { logRetentionDays }: MailroomProps): LogGroup {
  return new LogGroup(scope, id, {
    retention: logRetentionDays ?? RetentionDays.ONE_MONTH,
    removalPolicy: RemovalPolicy.DESTROY,
  });
}

/** One function with a role and a log of its own. */
export function createLambda(parent: Construct, name: Lambda, setup: LambdaSetup): LambdaFunction {
  const scope = new Construct(parent, name);
  const logGroup = createLogGroup(scope, 'log', setup);
  const role = new Role(scope, 'role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  logGroup.grantWrite(role);
  const codeFolder = join(Stage.of(scope)?.outdir ?? '', 'mailroom-bundles', name);
  unpackBundle(setup.bundlesFolder, name, codeFolder);
  const lambda = new LambdaFunction(scope, 'function', {
    description: `Mailroom ${name}`,
    code: Code.fromAsset(codeFolder),
    handler: 'index.handler',
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.ARM_64,
    memorySize: (name !== 'sweep' && setup.memoryMb) || MEMORY_MB[name],
    timeout: isWorker(name) ? WORKER_TIMEOUT : SHORT_TIMEOUT,
    // A recurring job nudges its own queue for ever, and Lambda would stop that at the 16th round.
    recursiveLoop: isWorker(name) ? RecursiveLoop.ALLOW : undefined,
    environment: setup.environment,
    initialPolicy: setup.permissions,
    role,
    logGroup,
    // Drops Lambda's three lines for each invocation, which would be most of the log's price.
    loggingFormat: LoggingFormat.JSON,
    systemLogLevelV2: SystemLogLevel.WARN,
  });
  // CDK makes a function depend on its role twice, which is harmless.
  (lambda.node.defaultChild as CfnFunction).addMetadata('cfn-lint', { config: { ignore_checks: ['W3005'] } });
  return lambda;
}

/** Has a deploy update those that do work before those that ask for it, so that new jobs meet new code. */
export function orderUpdates(functions: Record<Lambda, LambdaFunction>): void {
  const resourceOf = (name: Lambda): CfnFunction => functions[name].node.defaultChild as CfnFunction;
  for (const name of LAMBDAS.filter((other) => other !== 'deliver'))
    for (const earlier of isWorker(name) ? (['deliver'] as const) : WORKERS)
      resourceOf(name).node.addDependency(resourceOf(earlier));
}
