"""A fingerprint of a SPIR-V module that a faithful round trip leaves alone.

It covers capabilities, entry points, execution modes, variables, specialization constants, and each
reachable instruction with its operands, its decorations and what runs next. It ignores id numbers,
block boundaries, phis that only forward a value, unused types and constants, how a zero is spelled,
the signedness of integer constants, decoration groups as such, and line and debug information.

A "step" is an instruction that does something. Steps are numbered in depth-first order, so one that is
lost or added also changes those after it: the first difference is the one to read.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

DECORATES = re.compile(r"Op(Member)?Decorate(Id|String)?$")
NOTES = {"OpLine", "OpNoLine", "OpNop"}
MERGES = ("OpLoopMerge", "OpSelectionMerge")
NOT_STEPS = {"OpPhi", "OpUndef", "OpVariable", "OpBranch", *MERGES}
MODULE_FACTS = re.compile(r"Op(Capability|Extension|MemoryModel|EntryPoint|ExecutionMode|ExecutionModeId)$")
Fingerprint = Counter[tuple[object, ...]]


@dataclass(eq=False)
class Instruction:
    result: str
    opcode: str
    operands: list[str]


class Module:
    def __init__(self, disassembly: str) -> None:
        self.definitions: dict[str, Instruction] = {}
        self.decorations: dict[str, list[list[str]]] = defaultdict(list)
        self.outside_blocks: list[Instruction] = []
        self.blocks: dict[str, list[Instruction]] = {}
        self.entry_blocks: dict[str, str] = {}
        self.read(disassembly)

        self.reachable: list[str] = []
        self.predecessors: dict[str, set[str]] = defaultdict(set)
        self.numbers: dict[Instruction, int] = {}
        for entry in self.entry_blocks.values():
            self.number_steps(entry)

        self.forwarded: dict[str, str] = {}
        self.find_forwarding_phis()
        self.hashes: dict[str, int] = {}

    def read(self, disassembly: str) -> None:
        function, block, parameters = "", None, 0
        for line in re.findall(r'(?:"(?:\\.|[^"\\])*"|[^"\n])+', disassembly, re.DOTALL):
            words = re.findall(r'"(?:\\.|[^"\\])*"|\S+', line, re.DOTALL)
            result = words[0] if words[1:2] == ["="] else ""
            opcode, *operands = words[2:] if result else words
            instruction = self.definitions[result] = Instruction(result, opcode, operands)
            if opcode in NOTES or self.is_debug_info(instruction):
                continue
            if DECORATES.match(opcode):
                self.decorations[operands[0]].append(operands[1:])
            elif opcode == "OpGroupDecorate":
                for target in operands[1:]:
                    self.decorations[target] += self.decorations[operands[0]]
            elif opcode == "OpGroupMemberDecorate":
                for target, member in zip(operands[1::2], operands[2::2]):
                    self.decorations[target] += [[member, *rest] for rest in self.decorations[operands[0]]]
            elif opcode == "OpFunction":
                function, parameters = result, 0
            elif opcode == "OpFunctionParameter":
                parameters += 1
                operands.append(str(parameters))
            elif opcode == "OpLabel":
                block = self.blocks[result] = []
                self.entry_blocks.setdefault(function, result)
            elif opcode == "OpFunctionEnd":
                block = None
            else:
                (self.outside_blocks if block is None else block).append(instruction)

    def is_debug_info(self, instruction: Instruction) -> bool:
        is_extended = instruction.opcode.startswith("OpExtInst") and instruction.opcode != "OpExtInstImport"
        return is_extended and "DebugInfo" in self.definitions[instruction.operands[1]].operands[0]

    def successors(self, block: str) -> list[str]:
        return [word for word in self.blocks[block][-1].operands if word in self.blocks]

    def steps(self, block: str) -> list[Instruction]:
        return [i for i in self.blocks[block] if i.opcode not in NOT_STEPS]

    def number_steps(self, entry: str) -> None:
        """Numbers one function's steps in order, and its local variables by first use."""
        variables = {i.result: i for i in self.blocks[entry] if i.opcode == "OpVariable"}
        numbers: dict[Instruction, int] = {}
        seen, work = set(), [entry]
        while work:
            if (block := work.pop()) in seen:
                continue
            seen.add(block)
            self.reachable.append(block)
            for step in self.steps(block):
                for instruction in (*(variables[w] for w in step.operands if w in variables), step):
                    numbers.setdefault(instruction, len(numbers))
            for successor in reversed(self.successors(block)):
                self.predecessors[successor].add(block)
                work.append(successor)
        self.numbers |= numbers

    def resolve(self, word: str) -> str:
        while word in self.forwarded:
            word = self.forwarded[word]
        return word

    def incoming(self, phi: Instruction) -> list[tuple[str, str]]:
        edges = zip(phi.operands[1::2], phi.operands[2::2])
        return [(self.resolve(value), block) for value, block in edges if block in self.reachable]

    def phis(self) -> list[tuple[Instruction, str]]:
        every = [(i, block) for block in self.reachable for i in self.blocks[block] if i.opcode == "OpPhi"]
        return [(phi, block) for phi, block in every if phi.result not in self.forwarded]

    def find_forwarding_phis(self) -> None:
        found = -1
        while found < len(self.forwarded):
            found = len(self.forwarded)
            for phi, _ in self.phis():
                if len(others := {value for value, _ in self.incoming(phi)} - {phi.result}) == 1:
                    self.forwarded[phi.result] = others.pop()

    def origins(self, source: str, target: str, seen: frozenset[str] = frozenset()) -> set[tuple[int, int]]:
        """The steps that run last before this edge is taken, each with the way it went."""
        if steps := self.steps(source):
            return {(self.numbers[steps[-1]], way) for way, to in enumerate(self.successors(source)) if to == target}
        earlier = self.predecessors[source] - seen
        return {origin for block in earlier for origin in self.origins(block, source, seen | {source})} or {(-1, 0)}

    def hash_phi(self, phi: Instruction, block: str) -> int:
        def shallow(value: str) -> int:
            return 0 if self.definitions[value].opcode == "OpPhi" else self.hash_word(value)

        edges = self.incoming(phi)
        return hash(frozenset((origin, shallow(v)) for v, source in edges for origin in self.origins(source, block)))

    def is_zero(self, constant: Instruction) -> bool:
        if constant.opcode == "OpConstantComposite":
            return all(self.is_zero(self.definitions[word]) for word in constant.operands[1:])
        is_literal_zero = constant.opcode == "OpConstant" and constant.operands[1] in ("0", "0x0p+0")
        return is_literal_zero or constant.opcode in ("OpConstantNull", "OpConstantFalse")

    def hash_word(self, word: str) -> int:
        if not word.startswith("%"):
            return hash(word)
        if (word := self.resolve(word)) not in self.hashes:
            self.hashes[word] = self.hash_definition(self.definitions[word])
        return self.hashes[word]

    def hash_definition(self, definition: Instruction) -> int:
        if definition in self.numbers and definition.opcode != "OpVariable":
            return hash(("step", self.numbers[definition]))
        is_constant = definition.opcode in ("OpConstant", "OpConstantNull")
        if is_constant and (kind := self.definitions[definition.operands[0]]).opcode == "OpTypeInt":
            width, literal = int(kind.operands[0]), (*definition.operands, "0")[1]
            return hash(("integer", width, int(literal) % 2**width))
        if self.is_zero(definition):
            return hash(("zero", self.hash_word(definition.operands[0])))
        if definition.opcode == "OpTypePointer" and {"PhysicalStorageBuffer", "CrossWorkgroup"} & {*definition.operands}:
            return hash(("pointer that may lead back to its own struct", definition.operands[0]))
        return self.hash_instruction(definition)

    def hash_instruction(self, instruction: Instruction) -> int:
        operands = [self.hash_word(word) for word in instruction.operands if word not in self.blocks]
        if instruction.opcode == "OpEntryPoint":
            operands[3:] = sorted(operands[3:])
        decorations = {tuple(map(self.hash_word, words)) for words in self.decorations[instruction.result]}
        return hash((instruction.opcode, self.numbers.get(instruction, -1), *operands, *sorted(decorations)))

    def first_step(self, block: str) -> int:
        seen = set()
        while block not in seen and not self.steps(block):
            seen.add(block)
            (block,) = self.successors(block)
        return -1 if block in seen else self.numbers[self.steps(block)[0]]

    def constructs(self, merge: str) -> int:
        return sum(i.opcode == merge for block in self.reachable for i in self.blocks[block])

    def meaning(self) -> Fingerprint:
        facts: Fingerprint = Counter()
        for phi, block in self.phis():
            self.hashes[phi.result] = self.hash_phi(phi, block)
        for i in self.outside_blocks:
            if MODULE_FACTS.match(i.opcode):
                facts[" ".join(w for w in (i.opcode, *i.operands) if w[0] != "%"), self.hash_instruction(i)] = 1
            elif i.opcode == "OpVariable" or (i.opcode.startswith("OpSpecConstant") and self.decorations[i.result]):
                facts[i.opcode, self.hash_instruction(i)] += 1
        for function in self.entry_blocks:
            facts["OpFunction", self.hash_word(function)] += 1
        for block in self.reachable:
            steps = self.steps(block)
            following = [[self.numbers[step]] for step in steps[1:]]
            following.append([self.first_step(to) for to in self.successors(block)])
            for step, after in zip(steps, following):
                facts[step.opcode, self.hash_instruction(step), *after] += 1
            for i in self.blocks[block]:
                if i.opcode in MERGES:
                    facts[i.opcode, *(word for word in i.operands if word not in self.blocks)] += 1
        for phi, _ in self.phis():
            facts["OpPhi", self.hashes[phi.result], frozenset(self.hash_word(v) for v, _ in self.incoming(phi))] = 1
        return facts

    def names(self) -> Fingerprint:
        """The names that reflection shows: of global variables, of the structs they hold, and of members."""
        shown = set()
        work = [i.result for i in self.outside_blocks if i.opcode == "OpVariable"]
        while work:
            if (word := work.pop()) not in shown:
                shown.add(word)
                operands = self.definitions[word].operands
                work += [w for w in operands if w.startswith("%") and self.definitions[w].opcode.startswith("OpType")]
        named = [i for i in self.outside_blocks if i.opcode in ("OpName", "OpMemberName") and i.operands[-1] != '""']
        return Counter({
            (" ".join(i.operands[1:]), self.hash_word(i.operands[0]))
            for i in named
            if i.operands[0] in shown and self.definitions[i.operands[0]].opcode in ("OpVariable", "OpTypeStruct")
        })
