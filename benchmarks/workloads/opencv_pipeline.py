"""Filters 30 frames with OpenCV's OpenCL kernels, and prints a digest of the results."""

import hashlib
import os
from typing import Any

import cv2
import numpy as np

os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":CPU:")
on_device: Any = cv2.UMat  # its stubs take no array
digest = hashlib.sha256()
for frame in np.random.default_rng(1).integers(0, 256, (30, 480, 640, 3), np.uint8):
    grey = cv2.cvtColor(on_device(frame), cv2.COLOR_BGR2GRAY)
    small = cv2.resize(cv2.GaussianBlur(grey, (5, 5), 0), (320, 240))
    edges = cv2.convertScaleAbs(cv2.Sobel(small, cv2.CV_16S, 1, 0))
    mask: Any = cv2.dilate(cv2.threshold(edges, 40, 255, cv2.THRESH_BINARY)[1], np.ones((3, 3), np.uint8))
    digest.update(mask.get().tobytes())
print(digest.hexdigest())
