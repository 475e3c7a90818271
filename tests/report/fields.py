"""fields.xdmf as VTK reads it, against results.h5 as h5py reads it, and statistics.csv."""

import csv
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

Arrays = dict[str, NDArray[Any]]


def stored_fields(file: h5py.File) -> Arrays:
    arrays = {name: column[:] for name, column in file.get("statistics", {}).items()}
    if "reference" in file:
        arrays |= {name: file["reference"][name][:] for name in ("mean", "std")}
    if "sobol/fields" in file:
        arrays["sobol_held_out_error"] = file["sobol/fields/held_out_error"][:]
        for order in ("first", "total"):
            rows = zip(file["parameter_names"].asstr(), file["sobol/fields"][order], strict=True)
            arrays |= {f"sobol_{order}_{name}": row for name, row in rows}
    return arrays


def read_by_vtk(path: Path) -> Arrays:
    reader = vtkXdmfReader(file_name=str(path))
    reader.Update()
    grid = reader.GetOutputDataObject(0)
    arrays = {name: np.asarray(grid.point_data[name]) for name in grid.point_data.keys()}  # noqa: SIM118
    arrays |= dict(zip("xyz", vtk_to_numpy(grid.GetPoints().GetData()).T, strict=True))
    if grid.IsA("vtkUnstructuredGrid"):
        arrays["cells"] = vtk_to_numpy(grid.GetCells().GetConnectivityArray())
    else:
        sizes = vtkCellSizeFilter()(grid).cell_data
        arrays["size"] = np.array([np.sum(sizes["Area"]) + np.sum(sizes["Volume"])]).round(9)
    return arrays


def differences(wanted: Arrays, got: Arrays, reader: str) -> list[str]:
    return [
        f"{reader} has other values of {name}, or none"
        for name, values in wanted.items()
        if name not in got or not np.array_equal(values, got[name], equal_nan=True)
    ]


def faults(folder: Path) -> list[str]:
    with h5py.File(folder / "results.h5") as file:
        stored = stored_fields(file)
        coordinates = file["coordinates"][:]
        cells = file["cells"][:].ravel() if "cells" in file else None
    xdmf = folder / "fields.xdmf"
    if not stored or coordinates.shape[1] == 0:
        return ["there is a fields.xdmf, but no field"] if xdmf.exists() else []

    stored |= dict(zip("xyz", coordinates.T, strict=False))
    found = []
    if (folder / "statistics.csv").exists():
        with open(folder / "statistics.csv") as text:
            header, *rows = csv.reader(text)
        columns = dict(zip(header, np.array(rows, dtype=float).T, strict=True))
        found += differences(columns, stored, "h5py")

    read = read_by_vtk(xdmf)
    if cells is not None:
        stored["cells"] = cells
    elif "size" in read:  # A grid's cells fill its box only if VTK has its axes in order.
        stored["size"] = np.array([np.ptp(coordinates, axis=0).prod()]).round(9)
    return found + differences(stored, read, "VTK")
