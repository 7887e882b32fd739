import type { Call, Reaction } from './operation.ts';

/** Lets features that a feature may not import join its commit, or add to its answer. */
export interface Hook<Event, Answer = void> {
  readonly name: string;
  /** Never set: it only carries the types. */
  readonly carries?: (event: Event, answer: Answer) => [Event, Answer];
}

export function reactTo<Event, Answer>(
  hook: Hook<Event, Answer>,
  react: (call: Call, event: Event) => Promise<NoInfer<Answer>> | NoInfer<Answer>,
): Reaction {
  return { hook: hook.name, react };
}

/** Runs the hook's reactions in turn, inside the call's transaction. */
export async function announce<Event, Answer>(
  call: Call,
  hook: Hook<Event, Answer>,
  event: NoInfer<Event>,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const { react } of call.reactions.filter((reaction) => reaction.hook === hook.name))
    answers.push((await react(call, event as never)) as Answer);
  return answers;
}
