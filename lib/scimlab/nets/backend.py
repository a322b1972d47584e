"""Keras and TensorFlow without their start-up messages.

Importing this module takes seconds, so library code imports it inside the functions that need it.
"""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# A keras.json left by another course may name a backend that is not installed.
os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import tensorflow as tf

__all__ = ["keras", "tf"]
