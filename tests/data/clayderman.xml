<?xml version="1.0" encoding="UTF-8"?>
<ave>
<q id="0013" lang="EN">
  <q_str>What is the occupation of Richard Clayderman?</q_str>
  <a id="0013_1" value="REJECTED">
    <a_str>Number</a_str>
    <t_str doc="LA091294-0245">U.S. Job Growth Top 10 occupations with the
      largest projected job growth: 04,27,09,10,08 *2*Number of Jobs* Jobs*
      Occupation 1992 2005 Gained Retail salespeople 3,660 4,446 786
      ...</t_str>
  </a>
  <a id="0013_2" value="REJECTED">
    <a_str>teacher Qualifications</a_str>
    <t_str doc="LA103194-0191">* Esther H. Wallace Age: 66 Occupation:
      Retired teacher Qualifications: Worked as a high school teacher in
      Whittier.</t_str>
  </a>
  <a id="0013_3" value="UNKNOWN">
    <a_str>ways</a_str>
    <t_str doc="LA103194-0191">Open seats: Three Candidates: * Theresa K.
      Dierieux Age: 51 Occupation: Family resource consultant
      Qualifications: Heads a committee examining ways of improving school
      grounds.</t_str>
  </a>
  <a id="0013_8" value="VALIDATED">
    <a_str>pianist</a_str>
    <t_str doc="Richard.html">, fictional character from the television
      series Veronica Mars
      Richard Chamberlain, American actor
      Richard Cheney, Vice President Of The United States
      Richard Clayderman, French pop pianist
      Richard Corben, American comic-strip artist ...</t_str>
  </a>
</q>
</ave>
