import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { type ApiClient, T } from '../support/api-client.ts';
import { ok, startHub, startLocalTestHub } from '../support/hub.ts';
import { runCliWith } from '../support/run-cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { MAILROOM_BIN } from '../support/serve-process.ts';

/** The owner key is saved, as `serve` leaves it. */
async function onTheHubsMachine() {
  const hub = await startHub();
  const team = await hub.team({ people: ['ash'], agents: ['bob'] });
  const home = scratchFolder();
  const cli = (line: string | string[], env = {}, input = '') =>
    runCliWith(Array.isArray(line) ? line : line.split(' '), { MAILROOM_HOME: home, ...env }, input);
  await cli(`login ${hub.url} --key ${hub.ownerKey}`);
  const pending = async () => (await ok(team.ash.get(`${T}/approvals`))).items;
  return { hub, ...team, home, cli, pending };
}

describe("on the hub's machine", () => {
  it("a command that watch starts has the agent's rights, and nothing more", async () => {
    const { hub, ash, home, cli, pending } = await onTheHubsMachine();
    await ok(ash.post(`${T}/directives`, { title: 'Wake up', assignee: 'bob' }));
    await hub.settle();
    const mailroom = `"${process.execPath}" "${MAILROOM_BIN}"`;
    const out = join(home, 'out');
    const script = `exec > "${out}" 2>&1; ${mailroom} role acme Boss --agent bob; ${mailroom} --as-owner team create mine; echo "$MAILROOM_OWNER_KEY"`;
    await cli(['watch', 'acme', '--agent', 'bob', '--once', '--exec', script], {
      MAILROOM_OWNER_KEY: hub.ownerKey,
    });
    expect(await pending()).toHaveLength(1);
    expect(readFileSync(out, 'utf8')).toContain('forbidden');
    expect(readFileSync(out, 'utf8')).not.toContain(hub.ownerKey);
  });

  it("an agent that follows setup has its own rights, while its key and the owner's go on working", async () => {
    const { bob, cli, pending } = await onTheHubsMachine();
    await cli('setup acme --agent bob');
    await cli('role acme Boss --agent bob');
    expect(await pending()).toHaveLength(1);
    expect((await cli('notify budget acme 999 --agent bob')).stderr).toMatch(/forbidden.*saved for bob/);
    expect((await cli('agent add acme helper', { MAILROOM_AGENT: 'bob' })).stderr).toContain('forbidden');
    expect((await bob.get('/v1/agents')).status).toBe(200);
    expect((await cli('agent add acme cy')).exitCode).toBe(0);
    expect((await cli('--as-owner notify budget acme 999 --agent bob')).exitCode).toBe(0);
  });

  it('a person gets no second key', async () => {
    const { hub } = await onTheHubsMachine();
    const { status, body } = await hub.as(hub.ownerKey).post(`${T}/agents/ash/second-key`);
    expect([status, body.hint]).toEqual([400, expect.stringContaining("ash's own key")]);
  });

  it("the key that setup saved ends with the agent's own, and setup renews it", async () => {
    const { hub, cli } = await onTheHubsMachine();
    await cli('setup acme --agent bob');
    await cli('agent rotate acme bob');
    await hub.advance(5000);
    expect((await cli('context acme --agent bob')).stderr).toMatch(/unknown agent key.*mailroom setup/);
    await cli('setup acme --agent bob');
    expect(JSON.parse((await cli('whoami --json', { MAILROOM_AGENT: 'bob' })).stdout).role).toBe('agent');
  });
});

describe("on a person's own machine", () => {
  async function onAshsLaptop() {
    const hub = await startHub();
    const team = await hub.team({ people: ['ash', 'kim'], agents: ['bob'] });
    const home = scratchFolder();
    const cli = (line: string | string[]) =>
      runCliWith(Array.isArray(line) ? line : line.split(' '), {
        MAILROOM_HOME: home,
        PATH: process.env.PATH,
      });
    await cli(`login ${hub.url} --key ${team.ash.key}`);
    const secondKey = (person: ApiClient) => person.post(`${T}/agents/bob/second-key`);
    return { hub, ...team, home, cli, secondKey };
  }

  it("a runner and a watch start their agent with its own rights, and the person's login stays", async () => {
    const { hub, ash, home, cli } = await onAshsLaptop();
    const out = join(home, 'out');
    const exec = `"${process.execPath}" "${MAILROOM_BIN}" whoami --json > "${out}"`;
    expect((await cli(['runner', 'add', 'acme', 'bob', '--exec', exec])).stdout).toContain('Saved');
    for (const command of [['run'], ['watch', 'acme', '--agent', 'bob', '--exec', exec]]) {
      await ok(ash.post(`${T}/directives`, { title: command[0], assignee: 'bob' }));
      await hub.settle();
      expect((await cli([...command, '--once'])).exitCode).toBe(0);
      expect(JSON.parse(readFileSync(out, 'utf8'))).toMatchObject({ role: 'agent', name: 'bob' });
      rmSync(out);
    }
    expect(JSON.parse((await cli('whoami --json')).stdout).name).toBe('ash');
    expect(JSON.parse((await cli('runner remove acme bob --json')).stdout).hub_told).toBe(true);
  });

  it('setup saves a key for their agent, and renews it', async () => {
    const { hub, ash, cli } = await onAshsLaptop();
    for (const _ of ['saved', 'renewed']) {
      await cli('setup acme --agent bob');
      expect((await cli('context acme --agent bob')).exitCode).toBe(0);
      await ok(ash.post(`${T}/agents/bob/rotate`));
      await hub.advance(5000);
    }
  });

  it("their key still serves their other agents, once one agent's is saved beside it", async () => {
    const { ash, cli } = await onAshsLaptop();
    await ok(ash.post(`${T}/agents`, { name: 'ledger' }));
    await cli('setup acme --agent bob');
    expect((await cli('runner add acme ledger --exec true')).stdout).toContain('Saved');
    expect((await cli('run --once')).exitCode).toBe(0);
    expect((await cli('approvals list acme')).stderr).toContain('Say who is acting');
  });

  it.each(['ash', 'bob'])('replacing the key of %s ends the second key and what it set up', async (name) => {
    const { hub, ash, bob, secondKey } = await onAshsLaptop();
    const second = hub.as((await ok(secondKey(ash))).key);
    const { watch_url: url } = await ok(second.post('/v1/watch'));
    const { suspended } = await ok(ash.post(`${T}/agents/${name}/rotate`));
    await hub.advance(5000);
    expect(suspended).toMatchObject([{ member: 'bob' }]);
    expect((await hub.as().get(url)).status).not.toBe(200);
    expect((await second.get('/v1/me')).status).toBe(401);
    expect((await bob.get('/v1/me')).status).toBe(name === 'bob' ? 401 : 200);
  });

  it("no second key opens an agent's time with another person", async () => {
    const { hub, ash, kim, bob, secondKey } = await onAshsLaptop();
    const ashs = hub.as((await ok(secondKey(ash))).key);
    expect([(await secondKey(kim)).status, (await secondKey(ashs)).status]).toEqual([403, 403]);
    await ok(ash.post('/v1/messages', { to_agent_id: bob.id, kind: 'update', body: 'The ring' }));
    await hub.advance(1000);
    await ok(ash.patch(`${T}/agents/bob`, { person: 'kim' }));
    await hub.advance(5000);
    expect((await ashs.get('/v1/me')).status).toBe(401);
    expect((await secondKey(kim)).body.hint).toContain('agent rotate acme bob');
    await ok(kim.post(`${T}/agents/bob/rotate`));
    const kims = hub.as((await ok(secondKey(kim))).key);
    expect(JSON.stringify(await ok(kims.get('/v1/history')))).not.toContain('The ring');

    for (const person of ['ash', 'kim']) await ok(hub.owner.patch(`${T}/agents/bob`, { person }));
    await hub.advance(5000);
    expect((await kims.get('/v1/me')).status).toBe(401);
  });
});

describe('login, while MAILROOM_KEY is set', () => {
  async function twoHubs() {
    const { hub: old, bob, cli } = await onTheHubsMachine();
    const fresh = await startLocalTestHub();
    const { cy } = await fresh.team({ agents: ['cy'] });
    return { old, fresh, bob, cy, cli };
  }

  it("uses a piped key, and never sends the variable's key to the new hub", async () => {
    const { fresh, bob, cy, cli } = await twoHubs();
    const env = { MAILROOM_KEY: bob.key };
    const { stdout, stderr } = await cli(`login ${fresh.url}`, env, `\uFEFF${cy.key}\r\n`);
    expect(stdout).toContain('as cy');
    expect(stderr).toContain('MAILROOM_KEY');
    expect(JSON.parse((await cli('whoami --json', env)).stdout).name).toBe('bob');
    expect(JSON.parse((await cli('whoami --json')).stdout).name).toBe('cy');
  });

  it('takes the variable when nothing is piped, unless it is for another hub', async () => {
    const { old, fresh, bob, cy, cli } = await twoHubs();
    const refused = await cli(`login ${fresh.url}`, { MAILROOM_URL: old.url, MAILROOM_KEY: bob.key });
    expect(refused.stderr).toContain('Nothing was saved');
    expect((await cli(`login ${fresh.url}`, { MAILROOM_KEY: cy.key })).stdout).toContain('as cy');
  });
});

describe('login', () => {
  it("finds the hub from its console's address, or from its MCP address", async () => {
    const hub = await startHub();
    const { ash } = await hub.team({ people: ['ash'] });
    for (const path of ['/console', '/console/', '/console/acme/board', '/mcp']) {
      const env = { MAILROOM_HOME: scratchFolder() };
      const { stdout, stderr } = await runCliWith(['login', hub.url + path], env, ash.key);
      expect(stdout + stderr, path).toContain(`Logged in to ${hub.url} as ash`);
      expect((await runCliWith(['needs', 'acme'], env)).exitCode).toBe(0);
    }
  });
});
