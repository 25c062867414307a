"""Names for the array types that the package passes around."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Annotated[Floats, 2]
# A pandas DataFrame, or any eager frame that narwhals reads.
Frame: TypeAlias = Any
