"""What the declarations read so far mean: typedefs, tags, enumerators and variables."""

from collections import ChainMap
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from pycparser import c_ast

from clcheck.signatures import doubt
from clcheck.signatures.attributes import Attribute
from clcheck.signatures.brackets import empty_groups
from clcheck.signatures.expressions import Evaluator, Integer
from clcheck.signatures.layout import BUILTIN_NAMES, Layout, Member, Type, array_of, builtin_type, lay_out, pointer_to
from clcheck.signatures.packing import Packing
from clcheck.signatures.scalars import ADDRESS_SIZED, INTEGER_SIZES, builtin_size, canonical_name
from clcheck.signatures.syntax import ADDRESS_SPACES, ON_DECLARATION, ON_TAG, Unparsable, parse_declaration


class Declared(NamedTuple):
    name: str
    type: Type
    storage: list[str]  # typedef, extern, static
    attributes: list[Attribute]


class Scope(Evaluator):
    def __init__(self, address_bits: int, packing: Packing, outer: "Scope | None" = None) -> None:
        super().__init__(int_bits=32)
        self.address_bits = address_bits
        self._packing = packing
        self._typedefs: ChainMap[str, Type] = outer._typedefs.new_child() if outer else ChainMap()
        self._tags: ChainMap[str, Layout] = outer._tags.new_child() if outer else ChainMap()
        self._enumerators: ChainMap[str, int | None] = outer._enumerators.new_child() if outer else ChainMap()
        self.variables: ChainMap[str, Type] = outer.variables.new_child() if outer else ChainMap()
        # These describe the declaration being read.
        self._attributes: dict[str, list[Attribute]] = {}
        self._sizes_in_doubt = False
        self._definitions: dict[Any, Type] = {}

    def inner(self) -> "Scope":
        return Scope(self.address_bits, self._packing, self)

    def type_names(self) -> Container[str]:
        return self

    def __contains__(self, name: object) -> bool:
        return name in BUILTIN_NAMES or name in self._typedefs

    def declare(self, text: str) -> list[Declared]:
        """Read one declaration, which has no initialisers, and record the types that it defines."""
        nodes = self._parse(text)
        shape_in_doubt = self._sizes_in_doubt and doubt.is_marked(empty_groups(text, "{["))
        results = []
        for node in nodes:
            declared = self._declared(node)
            if shape_in_doubt:
                declared = declared._replace(type=declared.type.in_doubt())
            if isinstance(node, c_ast.Typedef):
                self._typedefs[declared.name] = self._alias(declared)
            results.append(declared)
        return results

    def parameter(self, text: str) -> list[Declared]:
        """One parameter of a function, or none for `void`."""
        return self.inner()._parameters_in(f"void function({text})")

    def _parameters_in(self, head: str) -> list[Declared]:
        nodes = self._parse(head)
        if len(nodes) != 1 or not isinstance(nodes[0].type, c_ast.FuncDecl):
            raise Unparsable
        arguments = nodes[0].type.args
        parameters = [self._declared(node) for node in arguments.params] if arguments else []
        return [parameter for parameter in parameters if parameter.type.resolved != "void"]

    def evaluate_with_names(self, node: Any) -> Integer | None:
        if isinstance(node, c_ast.ID):
            value = self._enumerators.get(node.name, {"true": 1, "false": 0}.get(node.name))
            return None if value is None or self.int.holding(value).value != value else self.int.holding(value)
        if isinstance(node, c_ast.Cast):
            target, operand = self._type_of(node.to_type), self.evaluate(node.expr)
            if operand and target and target.layout.size and target.resolved in (*INTEGER_SIZES, *ADDRESS_SIZED):
                return Integer(0, target.layout.size * 8, target.resolved.startswith(("u", "size"))).holding(
                    operand.value
                )
        if isinstance(node, c_ast.UnaryOp) and node.op in ("sizeof", "_Alignof") and (of := self._type_of(node.expr)):
            value = of.layout.size if node.op == "sizeof" else of.layout.alignment
            return None if value is None else Integer(value, self.address_bits, unsigned=True)
        return None

    def _type_of(self, node: Any) -> Type | None:
        if isinstance(node, c_ast.Typename):
            return self._declared(node).type
        if isinstance(node, c_ast.ID):
            return self.variables.get(node.name)
        if isinstance(node, c_ast.ArrayRef) or (isinstance(node, c_ast.UnaryOp) and node.op == "*"):
            outer = self._type_of(node.name if isinstance(node, c_ast.ArrayRef) else node.expr)
            return outer.element if outer and not outer.doubtful else None
        return None

    def _parse(self, text: str) -> list[Any]:
        nodes, self._attributes = parse_declaration(doubt.unmarked(text), self)
        self._sizes_in_doubt = doubt.is_marked(text)
        self._definitions = {}
        return [node for node in nodes if isinstance(node, c_ast.Decl | c_ast.Typedef)]

    def _declared(self, node: Any) -> Declared:
        if not isinstance(node, c_ast.Decl | c_ast.Typedef | c_ast.Typename):
            raise Unparsable
        attributes: list[Attribute] = []
        declared = self._derive(node.type, node.quals, attributes)
        if any(attribute.name not in ("aligned", "packed", "ext_vector_type") for attribute in attributes):
            declared = declared.in_doubt()
        return Declared(node.name or "", declared, getattr(node, "storage", []), attributes)

    def _derive(self, node: Any, specifier_qualifiers: list[str], attributes: list[Attribute]) -> Type:
        """The type of a declarator. The attributes of what it declares are added to `attributes`."""
        if isinstance(node, c_ast.TypeDecl | c_ast.PtrDecl):
            qualifiers = node.quals or []
            attributes += self._attributes_in(qualifiers, ON_DECLARATION)
            derived = self._derive(node.type, specifier_qualifiers, attributes)
            if isinstance(node, c_ast.PtrDecl):
                derived = pointer_to(derived, self.address_bits)
            return derived.qualified(frozenset(qualifiers))
        if isinstance(node, c_ast.ArrayDecl):
            element = self._derive(node.type, specifier_qualifiers, attributes)
            if isinstance(node.dim, c_ast.ID) and node.dim.name in self._attributes:
                attributes += self._attributes[node.dim.name]
                return element
            return array_of(element, self._value(node.dim), unsized=node.dim is None)
        if isinstance(node, c_ast.IdentifierType):
            name = canonical_name(" ".join(node.names))
            return self._typedefs.get(name) or builtin_type(name, self.address_bits)
        if isinstance(node, c_ast.Struct | c_ast.Union | c_ast.Enum):
            if node not in self._definitions:  # declarators share it
                self._definitions[node] = self._tagged(node, self._attributes_in(specifier_qualifiers, ON_TAG))
            return self._definitions[node]
        return Type("function" if isinstance(node, c_ast.FuncDecl) else "unknown", "", "", Layout())

    def _attributes_in(self, qualifiers: Iterable[str], prefix: str) -> list[Attribute]:
        return [each for name in qualifiers if name.startswith(prefix) for each in self._attributes.get(name, ())]

    def _value(self, node: Any) -> int | None:
        number = None if self._sizes_in_doubt else self.evaluate(node)
        return number.value if number else None

    def _aligned(self, attributes: list[Attribute]) -> int | None:
        """A bare `aligned` asks for the device's largest alignment, which is unknown."""
        values = [self.value_of_text(argument) or 0 for name, argument in attributes if name == "aligned"]
        return max(values, default=1) if all(value > 0 for value in values) else None

    def _alias(self, declared: Declared) -> Type:
        aliased = declared.type
        if aliased.resolved in ("struct", "union", "enum"):  # no tag, so the typedef is the only name that it has
            aliased = aliased._replace(name=declared.name, resolved=f"{aliased.resolved} {declared.name}")
        for name, argument in declared.attributes:
            if name == "ext_vector_type":
                vector = f"{aliased.resolved}{self.value_of_text(argument)}"
                size = builtin_size(vector, self.address_bits) if aliased.layout.size else None
                aliased = aliased._replace(resolved=vector, layout=Layout(size, size))
        if any(name == "aligned" for name, _ in declared.attributes):
            # On a typedef it sets the alignment, up or down, and leaves the size.
            layout = Layout(aliased.layout.size, None if aliased.doubtful else self._aligned(declared.attributes))
            layout.members = aliased.layout.members
            aliased = aliased._replace(layout=layout)
        # Drivers report a type without its qualifiers, and so look through a typedef that carries some.
        return aliased if aliased.qualifiers & {*ADDRESS_SPACES, "const"} else aliased._replace(name=declared.name)

    def _tagged(self, node: Any, attributes: list[Attribute]) -> Type:
        kind = type(node).__name__.lower()
        content = node.values if kind == "enum" else node.decls
        name = f"{kind} {node.name}" if node.name else kind
        layout = Layout()
        if node.name:
            layout = (self._tags if content is None else self._tags.maps[0]).setdefault(name, layout)
        if content is not None and kind == "enum":
            fits_int = self._define_enumerators(content.enumerators)
            layout.size = layout.alignment = 4 if fits_int and not attributes else None
        elif content is not None:
            self._define_record(layout, content, kind == "union", attributes)
        return Type(kind, name, name, layout)

    def _define_enumerators(self, enumerators: list[Any]) -> bool:
        """True if all their values are known to fit in 32 bits."""
        values: list[int | None] = []
        following = None if self._sizes_in_doubt else 0
        for enumerator in enumerators:
            value = self._value(enumerator.value) if enumerator.value else following
            self._enumerators[enumerator.name] = value
            values.append(value)
            following = None if value is None else value + 1
        known = [value for value in values if value is not None]
        return known == values and min(known) >= -(1 << 31) and max(known) < 1 << (31 if min(known) < 0 else 32)

    def _define_record(self, layout: Layout, nodes: list[Any], is_union: bool, attributes: list[Attribute]) -> None:
        members = []
        for node in nodes:
            name, member, _, own = self._declared(node)
            if getattr(node, "bitsize", None) or any(each.name == "ext_vector_type" for each in own):
                member = member._replace(layout=Layout())
            if name or member.name in ("struct", "union") or member.kind == "scalar":  # else it only declares a tag
                members.append(
                    Member(member, any(each.name == "packed" for each in attributes + own), self._aligned(own))
                )
        aligned, limit = self._aligned(attributes), self._packing.limit
        if self._sizes_in_doubt or any(each.name not in ("aligned", "packed") for each in attributes):
            return
        layout.members = [member.type for member in members]
        if aligned and limit and (measured := lay_out(members, is_union, aligned, limit)):
            layout.size, layout.alignment = measured
