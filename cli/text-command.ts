import { Command, type ErrorOptions, type ParseOptionsResult } from 'commander';

/** As for Python's argparse, a negative number or anything with a space is a value even if it starts with a hyphen. */
export const looksLikeFlag = (word: string): boolean =>
  /^--\w[\w-]*=/.test(word) || (/^-./.test(word) && !/^-\d*\.?\d+$|\s/.test(word));

/** A command that takes text such as "- a bullet" as an argument, where commander sees an unknown option. */
export class TextCommand extends Command {
  override createCommand(name?: string): Command {
    return new TextCommand(name);
  }

  /** A parent that looks at its extra words itself must not let its subcommands drop theirs. */
  override copyInheritedSettings(parent: Command): this {
    return super.copyInheritedSettings(parent).allowExcessArguments(false);
  }

  override error(message: string, options?: ErrorOptions): never {
    const passesFlagsOn = this.registeredArguments.at(-1)?.name() === 'args';
    if (options?.code === 'commander.unknownOption' && passesFlagsOn)
      return super.error(`${message}\nPut the program's own flags last, after --.`, options);
    if (options?.code !== 'commander.excessArguments') return super.error(message, options);
    const word = this.args[this.registeredArguments.length] ?? '';
    const advice = this.#adviceOnExtra(word);
    return super.error(`error: too many arguments, from ${JSON.stringify(word)} on. ${advice}`, options);
  }

  #adviceOnExtra(word: string): string {
    if (/^(true|false|yes|no|on|off)$/i.test(word))
      return 'A switch takes no value: --NAME turns it on, and --no-NAME turns a setting off.';
    // Quotes can help only if an argument or a flag has taken text.
    const hasText =
      this.registeredArguments.some((argument) => argument.name() !== 'team') ||
      this.options.some((flag) => flag.required && this.getOptionValueSource(flag.attributeName()) === 'cli');
    if (hasText) return 'Put text of several words in quotes.';
    const takes = this.registeredArguments.length > 0 ? 'a team and flags' : 'flags';
    return `This command takes only ${takes}, which --help lists.`;
  }

  override parseOptions(words: string[]): ParseOptionsResult {
    const parsed = super.parseOptions(words);
    const [first, ...later] = parsed.unknown;
    if (first === undefined || looksLikeFlag(first) || this.commands.length > 0) return parsed;
    const { operands, unknown } = this.parseOptions(later);
    return { operands: [...parsed.operands, first, ...operands], unknown };
  }
}
