"""TODO."""

from fastapi import APIRouter

router = APIRouter(tags=["Discussion"])
