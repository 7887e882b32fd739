import type { Samples } from '../samples.ts';

export function teamSamples(): Samples {
  const named = { name: 'scout' };
  return {
    'team.create': ['owner', { name: 'new' }],
    'team.deletion': ['owner', {}],
    'team.delete': ['owner', { confirm: 'acme' }],
    'team.list': ['any member', {}],
    'team.show': ['team', {}],
    'team.update': ['people', { time_zone: 'UTC' }],
    'member.add': ['people', { name: 'new' }],
    'member.list': ['team', {}],
    'member.assign': ['ash', { ...named, person: 'kim', confirm: true }],
    'member.rotate': ['ash', named],
    'member.remove': ['ash', { name: 'ash', agents: 'remove' }],
    'member.suspended': ['ash', named],
    'member.confirm': ['ash', { ...named, all: true }],
    'member.second-key': ['ash', named],
    'member.whoami': ['any member', {}],
  };
}
