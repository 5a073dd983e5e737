// The skeleton of a script: its imports, functions, schemas and services.

import { fileId } from "../../../../projections/graph/model.js";
import { isTestCode } from "../../../../projections/graph/paths.js";
import { behaviourOfUnit } from "./effects/behaviour.js";
import { type Analysis, type Behaviour, type Detector, fileNode, type Link, plain } from "./facts.js";
import { isModuleLoad } from "./symbols/calls.js";
import { calleeName, decoratorsOf, isTopLevel, lastName, placeOf, ts } from "./syntax.js";
import { schemaId, unitId } from "./units.js";

const SERVICE = /(?:Service|Client|Repository|Provider|Gateway|Api|API|Store|Manager)$/;

export const detectStructure: Detector = (analysis, node) => {
  const { evaluator, facts, path } = analysis;
  const imported = importedBy(node);
  const target = imported === "" ? undefined : evaluator.project.locate(imported, path);
  if (target !== undefined)
    facts.found.push(fileNode(path, [{ kind: "imports", to: fileId(target), line: placeOf(node).line }]));

  const isVariable = ts.isVariableDeclaration(node) && isTopLevel(node) && !isTestCode(path);
  const schema = isVariable
    ? evaluator.of(node).find((value) => value.declaration === node && schemaId(value))
    : undefined;
  const id = ts.isSourceFile(node) ? fileId(path) : unitId(node);
  if (schema !== undefined) facts.found.push(plain(schemaId(schema) as string, placeOf(node)));
  else if (id !== null) facts.found.push({ id, ...ownBehaviour(analysis, node) });
  if (ts.isClassDeclaration(node) && node.name && !isTestCode(path)) declareClass(analysis, node);
};

/** In test code, only calls of functions count. */
function ownBehaviour({ evaluator, path }: Analysis, unit: ts.Node): Behaviour {
  if (!isTestCode(path)) return behaviourOfUnit(evaluator, unit);
  if (ts.isSourceFile(unit)) return { file: path, line: 1, links: [], traits: [] };
  const behaviour = behaviourOfUnit(evaluator, unit);
  return { ...behaviour, links: behaviour.links.filter(({ to }) => String(to).startsWith("function:")) };
}

function importedBy(node: ts.Node): string {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return lastName(node.moduleSpecifier);
  if (ts.isExternalModuleReference(node)) return lastName(node.expression);
  return ts.isCallExpression(node) && isModuleLoad(node) ? lastName(node.arguments[0]) : "";
}

function declareClass({ facts }: Analysis, node: ts.ClassDeclaration): void {
  const name = lastName(node.name);
  const isChecked = node.members.flatMap(decoratorsOf).some((call) => /^Is[A-Z]/.test(calleeName(call)));
  if (isChecked) facts.found.push(plain(`schema:${name}`, placeOf(node)));
  if (!SERVICE.test(name) && !decoratorsOf(node).some((call) => calleeName(call) === "Injectable")) return;
  const methods = node.members.flatMap((member): Link[] => {
    const to = unitId(member);
    return to === null ? [] : [{ kind: "registers", to, line: placeOf(member).line }];
  });
  facts.found.push(plain(`service:${name}`, placeOf(node), methods));
}
