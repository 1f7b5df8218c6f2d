"""Calls Vulkan through ctypes, with the declarations of the registry that comes with its headers.

A structure is a dict of its members; `sType` and the lengths of its lists fill themselves in. An
enumerator is its name or its number. A ctypes object given for a pointer can be read afterwards.
"""

import ctypes
from typing import Any, NamedTuple
from xml.etree import ElementTree

from .interface import DeviceError

REGISTRY = "/usr/share/vulkan/registry/vk.xml"
C_TYPES: dict[str, Any] = {
    "char": ctypes.c_char, "float": ctypes.c_float, "size_t": ctypes.c_size_t,
    "uint8_t": ctypes.c_uint8, "uint32_t": ctypes.c_uint32, "int32_t": ctypes.c_int32,
    "uint64_t": ctypes.c_uint64, "void": None}


class Member(NamedTuple):
    """A member of a structure, or a parameter."""

    name: str
    type: str
    pointers: int
    size: str  #: of an array
    counter: str  #: the member that holds the length of this list
    value: str  #: of sType


def read_members(parent: ElementTree.Element, tag: str) -> list[Member]:
    members = []
    for element in parent.iterfind(tag):
        if element.get("api") == "vulkansc":
            continue
        text = "".join((part.text or "") * (part.tag != "comment") + (part.tail or "")
                       for part in element)
        members.append(Member(element.findtext("name", ""), element.findtext("type", ""),
                              text.count("*"), text.partition("[")[2].partition("]")[0],
                              element.get("len", "").partition(",")[0], element.get("values", "")))
    return members


def read_enumerators(root: ElementTree.Element) -> dict[str, int]:
    values = {}
    for parent in (*root.iter("enums"), *root.iter("feature"), *root.iter("extension")):
        for enum in parent.iter("enum"):
            name = enum.attrib["name"]
            if "offset" in enum.attrib:
                extension = int(enum.get("extnumber") or parent.attrib["number"])
                values[name] = 1_000_000_000 + 1000 * (extension - 1) + int(enum.attrib["offset"])
            elif "bitpos" in enum.attrib:
                values[name] = 1 << int(enum.attrib["bitpos"])
            elif enum.get("value", "").isdigit():
                values[name] = int(enum.attrib["value"])
    return values


class Vulkan:
    def __init__(self) -> None:
        root = ElementTree.parse(REGISTRY).getroot()
        self.enumerators = read_enumerators(root)
        self.instance = 0  #: to be set once there is one: it finds the other commands
        self._declarations = {element.get("name") or element.findtext(".//name"): element
                              for element in (*root.iterfind("types/type"),
                                              *root.iterfind("commands/command"))}
        self._types = dict(C_TYPES)
        self._members: dict[str, list[Member]] = {}
        self._find = ctypes.CDLL("libvulkan.so.1").vkGetInstanceProcAddr
        self._find.restype = ctypes.c_void_p
        # What the structures that are being built point to. The next call lets go of it.
        self._pointees: list[Any] = []

    def command_address(self, name: str) -> int:
        return int(self._find(ctypes.c_void_p(self.instance), name.encode()))

    def call(self, name: str, *arguments: Any) -> Any:
        parameters = self._members_of(name, "param")
        result_type = self._declarations[name].findtext("proto/type", "")
        prototype = ctypes.CFUNCTYPE(self.type(result_type), *map(self._member_type, parameters))
        function = prototype(self.command_address(name))
        result = function(*(self._convert(parameter, argument)
                            for parameter, argument in zip(parameters, arguments, strict=True)))
        self._pointees.clear()
        if result_type == "VkResult" and result:
            raise DeviceError(f"lavapipe: {name} returned VkResult {result}")
        return result

    def enumerate(self, name: str, *arguments: Any) -> list[Any]:
        """Calls a command whose last two parameters are a count and a list to fill."""
        count = ctypes.c_uint32()
        self.call(name, *arguments, count, None)
        items = (self.type(self._members_of(name, "param")[-1].type) * count.value)()
        self.call(name, *arguments, count, items)
        return list(items)

    def struct(self, name: str, /, **fields: Any) -> Any:
        result = self.type(name)()
        members = {member.name: member for member in self._members_of(name, "member")}
        if "sType" in members:
            result.sType = self.enumerators[members["sType"].value]
        for key, value in fields.items():
            member = members[key]
            setattr(result, key, self._convert(member, value))
            if member.counter in members:
                setattr(result, member.counter, len(value))
        return result

    def type(self, name: str) -> Any:
        if name not in self._types:
            self._types[name] = self._declare(name, self._declarations[name])
        return self._types[name]

    def _declare(self, name: str, element: ElementTree.Element) -> Any:
        category = element.get("category")
        if category in ("struct", "union"):
            base = ctypes.Structure if category == "struct" else ctypes.Union
            return type(name, (base,), {"_fields_": [
                (member.name, self._member_type(member))
                for member in self._members_of(name, "member")]})
        if category in ("handle", "enum"):
            return ctypes.c_uint64 if category == "handle" else ctypes.c_int32
        return self.type(element.get("alias", element.findtext("type", "")))

    def _members_of(self, name: str, tag: str) -> list[Member]:
        if name not in self._members:
            self._members[name] = read_members(self._declarations[name], tag)
        return self._members[name]

    def _member_type(self, member: Member) -> Any:
        element = ctypes.c_void_p if member.pointers else self.type(member.type)
        if member.size:
            return element * (self.enumerators.get(member.size) or int(member.size))
        return element

    def _convert(self, member: Member, value: Any) -> Any:
        if member.pointers:
            return None if value is None else self._address(member, value)
        if isinstance(value, dict):
            return self.struct(member.type, **value)
        return self.enumerators[value] if isinstance(value, str) else value

    def _address(self, member: Member, value: Any) -> int:
        element = member._replace(pointers=member.pointers - 1)
        if isinstance(value, bytes):
            value = ctypes.create_string_buffer(value)
        elif isinstance(value, list):
            value = (self._member_type(element) * len(value))(
                *(self._convert(element, item) for item in value))
        elif isinstance(value, dict):
            value = self.struct(member.type, **value)
        self._pointees.append(value)
        return ctypes.addressof(value)
