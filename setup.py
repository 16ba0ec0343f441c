from setuptools import setup

setup(cffi_modules=["runtime/build_core.py:builder"])
