// Every message goes through here, as any of them may quote a model.

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient";
import { inert, messageOf } from "./wording.ts";

type Actions = Record<string, () => unknown>;
type Show = (message: string, ...items: string[]) => Thenable<string | undefined>;

const progressDelayMs = 500;

function notifier(show: Show) {
  return (message: string, actions: Actions = {}): void => {
    void show(inert(message), ...Object.keys(actions)).then((choice) =>
      reporting(() => choice && actions[choice]?.()),
    );
  };
}

export const inform = notifier(vscode.window.showInformationMessage);
export const warn = notifier(vscode.window.showWarningMessage);
export const complain = notifier(vscode.window.showErrorMessage);

export function isCancellation(error: unknown): boolean {
  return (
    error instanceof vscode.CancellationError ||
    (error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled)
  );
}

/** Runs what the user asked for, and tells them if it fails. */
export async function reporting(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (!isCancellation(error)) complain(`graphlens: ${messageOf(error)}`);
  }
}

/** The user's answer. Dismissing the question ends the command quietly. */
export async function answer<T>(question: Thenable<T | undefined>): Promise<T> {
  const given = await question;
  if (given === undefined) throw new vscode.CancellationError();
  return given;
}

export async function confirm(question: string, action: string): Promise<void> {
  await answer(vscode.window.showWarningMessage(inert(question), { modal: true }, action));
}

/** Once the work has proved slow, a notification shows it, and can cancel it. */
export async function withProgress<T>(
  title: string,
  work: (token: vscode.CancellationToken, report: (message: string) => void) => Promise<T>,
): Promise<T> {
  const cancellation = new vscode.CancellationTokenSource();
  let shown: vscode.Progress<{ message: string }> | undefined;
  const result = work(cancellation.token, (message) => shown?.report({ message: inert(message) }));
  const options = { location: vscode.ProgressLocation.Notification, title: inert(title), cancellable: true };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (progress, token) => {
      shown = progress;
      token.onCancellationRequested(() => cancellation.cancel());
      return Promise.allSettled([result]);
    });
  }, progressDelayMs);
  return result.finally(() => clearTimeout(timer));
}
