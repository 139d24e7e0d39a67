/* Reads and writes a component's numbers in their table, with no frame of Python.
 *
 * Only the usual case is here. Any other goes to the property that a Cell stands in front of, so
 * the checks and their messages have one home, in fields.py. Every object's class is tested before
 * it is looked into, and every address against the memory's length.
 */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <stdint.h>
#include <structmember.h>

static PyObject *memory_type, *cell_type, *setters_name, *set_unlisted_name;

static void free_object(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

/* Memory(buffer): a table's bytes, which can neither move nor be freed while this lives. */

typedef struct {
    PyObject_HEAD
    Py_buffer bytes;
} Memory;

static PyObject *memory_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    Memory *self = (Memory *)PyType_GenericAlloc(type, 0);
    if (self && !PyArg_ParseTuple(arguments, "w*", &self->bytes)) Py_CLEAR(self);
    return (PyObject *)self;
}

static void memory_free(PyObject *self) {
    PyBuffer_Release(&((Memory *)self)->bytes);
    free_object(self);
}

/* One of a class's `__slots__`. */

typedef struct {
    PyObject *owner;
    Py_ssize_t offset;
} Member;

/* For PyArg_ParseTuple, from (class, name). The class is borrowed, and its own instances are
 * told more quickly than a subclass's. */
static int as_member(PyObject *pair, Member *member) {
    PyObject *name;
    if (!PyArg_ParseTuple(pair, "O!U", &PyType_Type, &member->owner, &name)) return 0;
    for (void *base = member->owner; base; base = PyType_GetSlot(base, Py_tp_base)) {
        for (PyMemberDef *each = PyType_GetSlot(base, Py_tp_members); each && each->name; each++) {
            if (each->type == T_OBJECT_EX && !PyUnicode_CompareWithASCIIString(name, each->name)) {
                member->offset = each->offset;
                return 1;
            }
        }
    }
    PyErr_Format(PyExc_TypeError, "%R has no %R in its __slots__.", member->owner, name);
    return 0;
}

/* Where an object keeps it, or NULL if there is no object or it is of another class. */
static inline PyObject **place_of(Member member, PyObject *object) {
    if (!object || !PyObject_TypeCheck(object, (PyTypeObject *)member.owner)) return NULL;
    return (PyObject **)((char *)object + member.offset);
}

static inline PyObject *value_of(Member member, PyObject *object) {
    PyObject **place = place_of(member, object);
    return place ? *place : NULL;
}

/* Negative unless it holds an int from 0 up. */
static inline Py_ssize_t count_of(Member member, PyObject *object) {
    PyObject *value = value_of(member, object);
    Py_ssize_t count = value && PyLong_CheckExact(value) ? PyLong_AsSsize_t(value) : -2;
    if (count == -1) PyErr_Clear();
    return count;
}

/* Cell: a field of a class. `Column.in_machine_code` gives its arguments. */

typedef struct {
    PyObject_HEAD
    PyObject *arguments; /* Holds every object below. */
    PyObject *general;
    int code;
    Py_ssize_t offset, size;
    double low, high;
    Member slot, start, table, memory;
    Member flags, note;
    Py_ssize_t slow_flags;
    PyObject *noted; /* NULL if nothing watches it. */
} Cell;

static PyObject *cell_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    Cell *c = (Cell *)PyType_GenericAlloc(type, 0);
    if (!c) return NULL;
    c->arguments = Py_NewRef(arguments);
    if (PyArg_ParseTuple(
            arguments, "O!CnddO&O&O&O&|O&nO&O", &PyProperty_Type, &c->general, &c->code,
            &c->offset, &c->low, &c->high, as_member, &c->slot, as_member, &c->start, as_member,
            &c->table, as_member, &c->memory, as_member, &c->flags, &c->slow_flags, as_member,
            &c->note, &c->noted)) {
        c->size = c->code == 'd' || c->code == 'q' ? 8 : c->code == '?';
        if (c->size && c->offset >= 0 && c->offset <= INT32_MAX) return (PyObject *)c;
        PyErr_SetString(PyExc_ValueError, "A Cell is a d, a q or a ?, within its row.");
    }
    Py_DECREF(c);
    return NULL;
}

/* It needs no `clear`: any circle also passes through its class's dict. */
static int cell_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Cell *)self)->arguments);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static void cell_free(PyObject *self) {
    PyObject_GC_UnTrack(self);
    Py_XDECREF(((Cell *)self)->arguments);
    free_object(self);
}

/* NULL if the component is on no entity. */
static inline char *address_in(Cell *c, PyObject *slot) {
    Memory *memory = (Memory *)value_of(c->memory, value_of(c->table, slot));
    if (!memory || !Py_IS_TYPE((PyObject *)memory, (PyTypeObject *)memory_type)) return NULL;
    Py_ssize_t start = count_of(c->start, slot);
    if (start < 0 || start > memory->bytes.len - c->offset - c->size) return NULL;
    return (char *)memory->bytes.buf + start + c->offset;
}

static PyObject *cell_get(PyObject *self, PyObject *component, PyObject *kind) {
    Cell *c = (Cell *)self;
    char *at = address_in(c, value_of(c->slot, component));
    if (!at) {
        descrgetfunc get = PyType_GetSlot(&PyProperty_Type, Py_tp_descr_get);
        return get(c->general, component, kind);
    }
    if (c->code == 'd') return PyFloat_FromDouble(*(double *)at);
    return c->code == 'q' ? PyLong_FromLongLong(*(int64_t *)at) : PyBool_FromLong(*at);
}

/* Whether the value was of the very type, and within the limits. No NaN is. */
static inline int store(Cell *c, char *at, PyObject *value) {
    if (c->code == 'd' && PyFloat_CheckExact(value)) {
        double number = PyFloat_AsDouble(value);
        if (!(c->low <= number && number <= c->high)) return 0;
        *(double *)at = number;
    } else if (c->code != '?' && PyLong_CheckExact(value)) {
        int overflow;
        long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
        int is_exact_as_double = !overflow && -(1LL << 53) < number && number < 1LL << 53;
        if (!(is_exact_as_double && c->low <= number && number <= c->high)) return 0;
        if (c->code == 'd') *(double *)at = (double)number;
        else *(int64_t *)at = number;
    } else if (c->code == '?' && PyBool_Check(value)) {
        int truth = value == Py_True;
        if (!(c->low <= truth && truth <= c->high)) return 0;
        *at = (char)truth;
    } else {
        return 0;
    }
    return 1;
}

static int cell_set(PyObject *self, PyObject *component, PyObject *value) {
    Cell *c = (Cell *)self;
    PyObject *slot = value_of(c->slot, component), **note = NULL;
    char *at = value ? address_in(c, slot) : NULL;
    if (at && c->noted) {
        Py_ssize_t flags = count_of(c->flags, slot);
        note = place_of(c->note, value_of(c->table, slot));
        if (!note || flags < 0 || flags & c->slow_flags) at = NULL;
    }
    if (!at || !store(c, at, value)) {
        descrsetfunc set = PyType_GetSlot(&PyProperty_Type, Py_tp_descr_set);
        return set(c->general, component, value);
    }
    if (note && *note != c->noted) {
        PyObject *before = *note;
        *note = Py_NewRef(c->noted);
        Py_XDECREF(before);
    }
    return 0;
}

/* `SpellChecked.__setattr__`. As a method, and not as a `tp_setattro`, it leaves
 * `object.__setattr__` usable on Python 3.11 and 3.12. */
static PyObject *set_listed(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    if (count != 2) return PyErr_Format(PyExc_TypeError, "expected 2 arguments, got %zd", count);
    PyObject *name = arguments[0], *value = arguments[1];
    PyObject *setters = PyObject_GetAttr((PyObject *)Py_TYPE(self), setters_name);
    if (!setters) return NULL;
    int is_listed = PySequence_Contains(setters, name);
    Py_DECREF(setters);
    if (!is_listed) return PyObject_CallMethodObjArgs(self, set_unlisted_name, name, value, NULL);
    return is_listed < 0 || PyObject_GenericSetAttr(self, name, value) ? NULL : Py_NewRef(Py_None);
}

static PyType_Slot memory_slots[] = {{Py_tp_new, memory_new}, {Py_tp_dealloc, memory_free}, {0}};
static PyType_Slot cell_slots[] = {
    {Py_tp_new, cell_new},       {Py_tp_dealloc, cell_free},  {Py_tp_traverse, cell_traverse},
    {Py_tp_descr_get, cell_get}, {Py_tp_descr_set, cell_set}, {0},
};
static PyType_Spec memory_spec = {
    "ecs_dino.ecs._cells.Memory", sizeof(Memory), 0, Py_TPFLAGS_IMMUTABLETYPE, memory_slots,
};
static PyType_Spec cell_spec = {
    "ecs_dino.ecs._cells.Cell", sizeof(Cell), 0, Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_HAVE_GC,
    cell_slots,
};
static PyMethodDef set_listed_def = {"__setattr__", (PyCFunction)set_listed, METH_FASTCALL};
static PyModuleDef module_def = {PyModuleDef_HEAD_INIT, "ecs_dino.ecs._cells", NULL, -1};

PyMODINIT_FUNC PyInit__cells(void) {
    PyObject *module = NULL, *method = NULL;
    int is_whole = (setters_name = PyUnicode_InternFromString("_setters")) &&
                   (set_unlisted_name = PyUnicode_InternFromString("_set_unlisted")) &&
                   (memory_type = PyType_FromSpec(&memory_spec)) &&
                   (cell_type = PyType_FromSpec(&cell_spec)) &&
                   (method = PyDescr_NewMethod(&PyBaseObject_Type, &set_listed_def)) &&
                   (module = PyModule_Create(&module_def)) &&
                   !PyModule_AddObjectRef(module, "Memory", memory_type) &&
                   !PyModule_AddObjectRef(module, "Cell", cell_type) &&
                   !PyModule_AddObjectRef(module, "set_listed", method);
    Py_XDECREF(method);
    if (!is_whole) Py_CLEAR(module);
    return module;
}
