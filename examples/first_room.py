import ropeteam


@ropeteam.tool(effect="write")
def set_thermostat(degrees: int) -> str:
    return f"The thermostat is set to {degrees}."


room = ropeteam.start("Set the thermostat to 19 degrees", tools=[set_thermostat], planning="review")
print(room.plan)
room.decide("accept")
print(room.answer)
